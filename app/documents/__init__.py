"""Turns users' files into text to ask about."""

from coattend.app.documents.document import Document
from coattend.app.documents.formats import FILE_BYTES, MEDIA_TYPES, SUFFIXES, read_document

__all__ = ["FILE_BYTES", "MEDIA_TYPES", "SUFFIXES", "Document", "read_document"]
