"""Judging the decisions of a recorded game."""
