"""From scored windows to excerpts and calibrated spans."""
