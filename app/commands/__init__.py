"""One module for each `coattend` command. They import what is slow only once they run."""
