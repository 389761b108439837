"""Euchre Game Notation, the public format for real four-player games."""
