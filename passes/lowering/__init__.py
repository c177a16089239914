"""From tile ops to instructions, and from buffers to addresses."""
