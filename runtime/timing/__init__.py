"""When each instruction starts and ends."""
