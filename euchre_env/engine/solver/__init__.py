"""The face-up solver. Start at `search`."""
