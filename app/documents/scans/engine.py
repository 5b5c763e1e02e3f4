"""Runs RapidOCR, with the models in its wheel, on an upright and level page."""

import math
import os
import re
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
import rapidocr
from numpy.typing import NDArray

from coattend.app.documents.layout.hyphens import english
from coattend.app.documents.layout.page import Page, Run
from coattend.app.documents.scans.ink import Piece, erase_rules, pieces_of
from coattend.app.documents.scans.ocr import Picture

Quads = NDArray[np.float32]
"""[boxes, 4, 2]: the corners of each box of text, clockwise from its top left."""
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_DETECTION_PIXELS = 1_200_000
_ZERO_FOR_O = re.compile(r"(?<![\w.,])0([a-z]{2,})\b")  # its commonest slip
_LEAST_SCORE = 0.5
_MOST_THREADS = 4


@cache
def _engine() -> Any:
    folder = Path(rapidocr.__file__).parent / "models"
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    settings = {
        "EngineConfig.onnxruntime.intra_op_num_threads": min(cores or 1, _MOST_THREADS),
        "Global.log_level": "critical",
        "Global.use_preprocess_img": False,
        "Det.limit_type": "max",
        "Det.limit_side_len": 8000,
        "Det.max_candidates": 10_000,
        "Rec.rec_batch_num": 1,
        "Rec.rec_img_shape": [3, 48, 96],
    }
    cv2.setNumThreads(1)
    # Given its models' paths, it never tries to download them.
    paths = {f"{task}.model_path": str(folder / name) for task, name in _MODELS.items()}
    return rapidocr.RapidOCR(params=settings | paths)


def recognise(picture: Picture, scale: float) -> Page:
    picture, quads = _levelled(*_upright(picture))
    rules = erase_rules(picture, _median_height(quads)) if len(quads) else []
    crops = _engine().crop_text_regions(picture, quads)
    pieces = [
        piece
        for crop, quad in zip(crops, quads, strict=True)
        for piece in pieces_of(crop, quad, picture)
    ]
    page = Page(picture.shape[1] * scale, picture.shape[0] * scale)
    page.rules = [(a * scale, b * scale, c * scale, d * scale) for a, b, c, d in rules]
    if pieces:
        read = _engine().recognize_txt([_in_colour(piece.picture) for piece in pieces])
        usual = median(piece.size for piece in pieces)
        for piece, text, score in zip(pieces, read.txts, read.scores, strict=True):
            if score >= _LEAST_SCORE and text.strip():
                page.runs.append(_run(piece, " ".join(text.split()), usual, scale))
    return page


def _run(piece: Piece, text: str, usual: float, scale: float) -> Run:
    size = usual if piece.size < 1.3 * usual else piece.size  # ink shows a size only roughly
    text = _ZERO_FOR_O.sub(lambda z: f"O{z[1]}" if f"o{z[1]}" in english() else z[0], text)
    return Run(text, piece.left * scale, piece.right * scale, piece.base * scale, size * scale)


def _in_colour(picture: Picture) -> Any:
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)


def _detect(picture: Picture) -> Quads:
    """On a smaller copy, since finding text takes less detail than reading it."""
    sheets = min(max(max(picture.shape) / min(picture.shape) / 1.5, 1), 3)  # in a long receipt
    scale = min(math.sqrt(sheets * _DETECTION_PIXELS / picture.size), 1.5)
    size = np.maximum(np.multiply(picture.shape[::-1], scale).round(), 32).astype(int)
    small = cv2.resize(picture, size.tolist(), interpolation=cv2.INTER_AREA)
    found = _engine()(_in_colour(small), use_det=True, use_cls=False, use_rec=False)
    quads = np.reshape([] if found.boxes is None else found.boxes, (-1, 4, 2))
    return np.asarray(quads * picture.shape[::-1] / size, np.float32)


def _sides(quads: Quads) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    widths, heights = (np.linalg.norm(quads[:, at] - quads[:, 0], axis=1) for at in (1, 3))
    return widths, heights


def _median_height(quads: Quads) -> float:
    return float(np.median(_sides(quads)[1]))


def _upright(picture: Picture) -> tuple[Picture, Quads]:
    quads = _detect(picture)
    if not len(quads):
        return picture, quads
    widths, heights = _sides(quads)
    longest = quads[np.argsort(-np.maximum(widths, heights))[:9]]
    # A box that stands on end is cropped with a quarter turn to the left.
    crops = [_in_colour(c[:, : 6 * len(c)]) for c in _engine().crop_text_regions(picture, longest)]
    votes = _engine().cls_and_rotate(crops)[1].cls_res
    upside_down = sum(score if label == "180" else -score for label, score in votes) > 0
    quarters = int(heights.sum() > 1.5 * widths.sum()) + 2 * upside_down
    if not quarters:
        return picture, quads
    picture = np.ascontiguousarray(np.rot90(picture, quarters))
    return picture, _detect(picture)


def _levelled(picture: Picture, quads: Quads) -> tuple[Picture, Quads]:
    widths, heights = _sides(quads)
    tops = (quads[:, 1] - quads[:, 0])[widths > 5 * heights]
    angle = math.degrees(math.atan2(tops[:, 1].sum(), tops[:, 0].sum()))
    if abs(angle) < 0.15:
        return picture, quads
    height, width = picture.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    quads = np.asarray(cv2.transform(quads, turn), np.float32)
    shift = np.maximum(-quads.min((0, 1)), 0)  # so that no text is turned out of the picture
    turn[:, 2] += shift
    size = np.maximum(quads.max((0, 1)) + shift, (width, height)).astype(int).tolist()
    level = cv2.warpAffine(picture, turn, size, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(level, np.uint8), quads + shift
