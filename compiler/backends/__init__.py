"""Lowered IR, written out as source for a real toolchain."""
