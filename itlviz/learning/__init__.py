"""The learning loop and its parts: mappers and optimisers."""
