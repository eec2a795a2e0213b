"""What a detector has learned."""

from sightword.model.model import Calibration, Model

__all__ = ["Calibration", "Model"]
