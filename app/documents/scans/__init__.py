"""Reads scans and photos by OCR, which is the `ocr` extra."""
