"""The learning loop behind scikit-learn's interface. Importing this package imports scikit-learn."""

from itlviz.learning.estimators.projections import ProjectionPursuit, QMIProjection
from itlviz.learning.estimators.regressor import MEERegressor

__all__ = ["MEERegressor", "ProjectionPursuit", "QMIProjection"]
