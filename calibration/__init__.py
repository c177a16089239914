"""Fits the cycle model to measurements from real chips, and reports its error. See docs/accuracy.md."""
