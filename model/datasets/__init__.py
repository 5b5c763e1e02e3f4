"""Reads users' files of questions: labelled ones for training and evaluation, and bare rows."""

from coattend.model.datasets.example import Dataset, Example
from coattend.model.datasets.files import read_dataset

__all__ = ["Dataset", "Example", "read_dataset"]
