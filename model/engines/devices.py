"""Chooses where networks run. PyTorch takes seconds to import, so only a GPU's driver brings it."""

import ctypes
import os
import sys

from coattend.model.errors import ModelError


def choose_device(device: str) -> str:
    if device not in ("auto", "cpu", "cuda"):
        raise ModelError(f"The device must be auto, cpu or cuda, not {device!r}.")
    if device == "cpu" or (device == "auto" and not _has_driver()):
        return "cpu"
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("The device cuda was asked for, but PyTorch finds no CUDA GPU.")
    return "cuda" if torch.cuda.is_available() else "cpu"


def _has_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def cores() -> int:
    """How many threads are worth running: OMP_NUM_THREADS, or the cores this process may use."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
