"""Measures Reslice against mlir-opt and xDSL, and against itself on larger inputs."""
