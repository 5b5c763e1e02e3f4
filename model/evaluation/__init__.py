"""Scores a reader on labelled questions, and reports on its mistakes."""
