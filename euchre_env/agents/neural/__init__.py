"""Networks as agents: their inputs, their layers and their files."""
