"""What `coattend ask` does: one question of some files, or a file of questions."""
