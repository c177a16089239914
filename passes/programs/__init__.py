"""The tile-level program for each kind of problem. This is the one place where a schedule is read."""
