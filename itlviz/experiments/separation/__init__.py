"""The cocktail party: recordings in, the separate sounds out."""

from itlviz.experiments.separation.lab import SeparationLab

EXPERIMENT = SeparationLab()
