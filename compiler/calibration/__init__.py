"""Fits the cycle model to measurements: a suite of kernels for a card, a reader of their profile, and the solver."""
