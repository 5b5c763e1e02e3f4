"""Turns text placed on pages, by a PDF or by OCR, into lines, tables and paragraphs.

Distances are in the page's units, from its top left corner. Thresholds are in ems: multiples of
the size of the text at hand.
"""
