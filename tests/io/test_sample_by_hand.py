from pathlib import Path

import numpy as np
import pytest

from sightword.errors import DataError
from sightword.io.dataset import Dataset, Sample


def test_plain_values_are_coerced():
    sample = Sample("a.jpg", "mug", [1, 2, 3, 4])
    assert (sample.path, sample.names) == (Path("a.jpg"), ("mug",))
    assert sample.xyxy.dtype == np.float32 and sample.xyxy.tolist() == [[1, 2, 3, 4]]
    assert Sample("b.jpg").xyxy.shape == sample.ignore.shape == (0, 4)
    assert Dataset([sample, Sample("b.jpg")]).names == ["mug"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((["mug"], [[1, 2, 3]]), "shape"),
        ((["mug"], [[1, 2, 3, np.inf]]), "finite"),
        ((["mug"], [[5, 2, 3, 4]]), "no area"),
        ((["mug"], [[1, 2, 3, "x"]]), "numbers"),
        (([" "], [[1, 2, 3, 4]]), "not empty"),
        ((["mug", "pen"], [[1, 2, 3, 4]]), "2 name"),
        ((["mug"], [[1, 2, 3, 4]], [[[[1, 2], [3, 4]]]]), "polygon must have shape"),
        ((["mug"], [[1, 2, 3, 4]], [[], []]), "2 polygon"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    with pytest.raises(DataError, match=rf"^a\.jpg: .*{cause}"):
        Sample("a.jpg", *arguments)
