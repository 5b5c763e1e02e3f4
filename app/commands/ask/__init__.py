"""`coattend ask`: its sources, the choice of what to read, its bulk mode and its output."""
