"""Policies: the ways to choose a schedule for a problem."""
