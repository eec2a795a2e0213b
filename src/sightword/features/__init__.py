"""Feature types. A new one is a file with a `FeatureType`, and a row in this table."""

from sightword.features.hue_saturation import HueSaturation
from sightword.features.jets import GaborJets
from sightword.features.protocol import FeatureType

FEATURES: dict[str, FeatureType] = {"jets": GaborJets(), "colour": HueSaturation()}
