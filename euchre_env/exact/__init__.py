"""The whole tree of a small game: exact best responses, and equilibria."""
