"""Problems as users describe them, and helpers that prepare their operands."""
