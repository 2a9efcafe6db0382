"""The learning loop and its parts: mappers, objectives, optimisers and read-outs."""
