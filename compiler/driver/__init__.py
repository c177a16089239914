"""From a problem or MLIR text to a program that runs."""
