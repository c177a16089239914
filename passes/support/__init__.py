"""What passes build and rewrite IR with."""
