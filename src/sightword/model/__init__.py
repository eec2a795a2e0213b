"""What a detector has learned."""

from sightword.model.model import Model
from sightword.model.tables import Calibration

__all__ = ["Calibration", "Model"]
