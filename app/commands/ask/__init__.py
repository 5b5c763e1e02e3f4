"""`coattend ask`: its sources, its bulk mode and its output."""
