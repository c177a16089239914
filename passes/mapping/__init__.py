"""Passes that map a tile-level program onto the chip: its cores, its memories and its cube."""
