"""The dialects, the chips that they describe, and the values that their attributes hold."""
