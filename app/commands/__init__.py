"""One module for each `coattend` command. They import torch only once they run."""
