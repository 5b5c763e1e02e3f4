"""Turns users' files into text to ask about."""

from coattend.app.documents.document import Document
from coattend.app.documents.formats import MEDIA_TYPES, SUFFIXES, read_document
from coattend.app.documents.limits import FILE_BYTES

__all__ = ["FILE_BYTES", "MEDIA_TYPES", "SUFFIXES", "Document", "read_document"]
