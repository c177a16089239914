"""Finds a fast schedule: a cheap estimate prunes many thousands, and the simulator ranks the few that are left."""

from .policy import Search

decide = Search()
decide_warm = Search(is_warm=True)
decide_within_catlass = Search(within_catlass=True)

__all__ = ["Search", "decide", "decide_warm", "decide_within_catlass"]
