"""Agents that follow fixed rules of thumb: `random`, `simple` and `heuristic`."""
