"""A teacher's scores, saved for a student to learn from."""
