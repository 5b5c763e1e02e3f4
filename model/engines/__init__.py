"""Ways to run a network on windows: PyTorch as it is, int8 on a CPU, graphs on CUDA."""
