"""Asks the same fields of many documents, and reads the numbers, amounts and dates in them."""
