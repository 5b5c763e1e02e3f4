"""Runs transformer networks on a CPU, in int8."""
