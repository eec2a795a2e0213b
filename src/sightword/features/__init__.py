"""Feature types. A new one is a file with a `FeatureType` or `MapType`, and an entry here."""

from collections.abc import Mapping

import numpy as np

from sightword.features.colour_map import ColourMap
from sightword.features.hue_saturation import HueSaturation
from sightword.features.jets import GaborJets
from sightword.features.pretrained.network_map import NetworkMap
from sightword.features.protocol import FeatureType, MapType
from sightword.features.shape_map import ShapeMap

FEATURES: dict[str, FeatureType] = {"jets": GaborJets(), "colour": HueSaturation()}


def map_types(backbone: Mapping[str, np.ndarray], *, colour: bool) -> list[MapType]:
    """What the region voter sees. ``backbone`` is the pretrained network's weights, if any."""
    types: list[MapType] = [ShapeMap(), ColourMap()] if colour else [ShapeMap()]
    return [*types, NetworkMap(backbone, colour=colour)] if backbone else types
