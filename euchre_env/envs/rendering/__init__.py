"""A view as words and as a picture."""
