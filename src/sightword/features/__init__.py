"""Feature types. A new one is a file with a `FeatureType` or `MapType`, and an entry here."""

from sightword.features.colour_map import ColourMap
from sightword.features.hue_saturation import HueSaturation
from sightword.features.jets import GaborJets
from sightword.features.protocol import FeatureType, MapType
from sightword.features.shape_map import ShapeMap

FEATURES: dict[str, FeatureType] = {"jets": GaborJets(), "colour": HueSaturation()}


def map_types(*, colour: bool) -> list[MapType]:
    """What the region voter sees."""
    return [ShapeMap(), ColourMap()] if colour else [ShapeMap()]
