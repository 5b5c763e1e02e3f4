"""Finds a text's numbers, amounts and dates, and reads them by that text's own conventions."""

from coattend.model.fields.values.finder import Values
from coattend.model.fields.values.mention import Mention

__all__ = ["Mention", "Values"]
