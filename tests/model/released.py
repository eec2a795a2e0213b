"""The models that an earlier release wrote."""

from pathlib import Path

from sightword.features.pretrained.efficientnet import folded
from sightword.io.model_file import prefixed, read_model

FIXTURES = Path(__file__).parents[1] / "fixtures"
SCENE = FIXTURES / "scene.png"


def parts_of(name, request):
    """A model's metadata and arrays. The pretrained weights are not kept with the tests."""
    metadata, arrays = read_model(FIXTURES / f"{name}.sightword", "detector")
    if name == "accurate":
        arrays |= prefixed("backbone", folded(request.getfixturevalue("published")))
    return metadata, arrays
