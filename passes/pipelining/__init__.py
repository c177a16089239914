"""Passes that make the stages of a task run at the same time, on other pipes or other cores."""
