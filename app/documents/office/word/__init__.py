"""Reads a DOCX as Word shows it with every tracked change accepted."""
