"""Reads labelled questions from users' files, for training and evaluation."""

from coattend.model.datasets.example import Dataset, Example
from coattend.model.datasets.files import read_dataset

__all__ = ["Dataset", "Example", "read_dataset"]
