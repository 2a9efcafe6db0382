"""Built-in samples, and the readers of people's own files."""
