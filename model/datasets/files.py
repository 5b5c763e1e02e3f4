"""Reads SQuAD JSON."""

import gzip
import json
from pathlib import Path

from coattend.model.datasets.example import Dataset, Example


def read_dataset(path: Path) -> Dataset:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        articles = json.load(file)["data"]
    examples = []
    for article in articles:
        for paragraph in article["paragraphs"]:
            for qa in paragraph["qas"]:
                answers = tuple(answer["text"] for answer in qa["answers"])
                start = qa["answers"][0]["answer_start"] if answers else 0
                span = (start, start + len(answers[0])) if answers else None
                examples.append(
                    Example(
                        str(qa["id"]),
                        qa["question"],
                        paragraph["context"],
                        answers,
                        span,
                        article.get("title", ""),
                        qa.get("paraphrase_of"),
                    )
                )
    return Dataset(examples)
