"""What the dialects share: their syntax, attributes, source locations, and the base of every instruction."""
