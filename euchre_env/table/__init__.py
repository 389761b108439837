"""Sitting down with the agents, in a browser or in the terminal."""
