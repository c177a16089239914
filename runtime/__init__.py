"""Expands lowered IR to instructions, and reads values, cycles and faults from them."""
