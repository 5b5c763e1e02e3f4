"""Runs the parsers in processes of their own, with bounded memory and time.

A small PDF or DOCX can unpack to gigabytes, and PDFium is not thread-safe. Files go in and their
text comes out through pipes, so nothing touches the disk.
"""
