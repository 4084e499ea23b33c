"""Kernels for the simulator, with and without bugs."""
