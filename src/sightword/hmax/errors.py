"""The error that both Sightword's and scikit-learn's users expect from an untrained estimator."""

from sklearn.exceptions import NotFittedError

from sightword.errors import ModelError


class UntrainedError(ModelError, NotFittedError):
    """An estimator was used before `fit`."""
