"""Runs networks on a GPU, as CUDA graphs."""
