"""The particle lab: samples as particles that move under the forces of an entropy."""

from itlviz.experiments.particles.lab import ParticleLab

EXPERIMENT = ParticleLab()
