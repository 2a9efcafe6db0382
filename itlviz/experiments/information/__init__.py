"""Mutual information: real particles, and the virtual ones that independence would give."""

from itlviz.experiments.information.lab import InformationLab

EXPERIMENT = InformationLab()
