"""The built-in algorithms, one to a file."""
