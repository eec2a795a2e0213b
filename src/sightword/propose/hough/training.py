"""The passes over the training images: vocabularies, encoded scenes, and thresholds."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.errors import DataError
from sightword.features import FEATURES
from sightword.features.corners import spread_corners
from sightword.io.dataset import Dataset, Sample
from sightword.progress import Progress, tracked
from sightword.propose.hough.associations import Scene
from sightword.propose.hough.firings import Encoder
from sightword.propose.hough.spaces import HoughSpaces
from sightword.propose.hough.thresholds import map_threshold
from sightword.propose.vocabulary import Vocabulary
from sightword.settings import HoughSettings
from sightword.teaching.examples import Example

_MOST_DESCRIPTORS = 200_000
_FEWEST_PER_WORD = 8
_FEWEST_ABSENCES = 10
_FAINT = 3.0  # Harris's response to slopes of 1 to 2 grey levels a pixel, which noise can make
_MOST_FAINT = 0.75  # of a copy's corners; beyond it, faint texture is all that it has


def learn_encoder(
    data: Dataset, settings: HoughSettings, rng: np.random.Generator, progress: Progress
) -> Encoder:
    """Cluster the features that lie on the objects into one vocabulary per feature type."""
    numbers = dict.fromkeys(data.names, 0)
    shown = [(sample, scale) for sample in data if sample.names for scale in settings.scales]

    def describe(item: tuple[Sample, float]) -> list[np.ndarray]:
        example = Example.read(item[0], numbers, settings.resolution, item[1])
        points = spread_corners(example.frame.grey, settings.spacing)
        points = points[example.on_objects(points).any(0)]
        points = points[:: 1 + len(points) * len(shown) // (4 * _MOST_DESCRIPTORS)]
        return [FEATURES[name].describe(example.frame, points) for name in settings.words]

    described = list(tracked(stream(describe, shown), "Reading objects", len(shown), progress))
    vocabularies = {}
    for column, (name, most) in enumerate(settings.words.items()):
        descriptors = np.concatenate([row[column] for row in described])
        if not len(descriptors):
            raise DataError(f"{shown[0][0].title}: no object has a corner to learn from")
        descriptors = rng.permutation(descriptors)[:_MOST_DESCRIPTORS]
        first = descriptors[: min(most, 1 + len(descriptors) // _FEWEST_PER_WORD)]
        vocabularies[name] = Vocabulary.refined(
            first, descriptors, spherical=FEATURES[name].spherical, progress=progress
        )
    return Encoder(vocabularies, settings.neighbours, settings.spacing)


def encode_scenes(
    data: Dataset,
    names: Sequence[str],
    encoder: Encoder,
    settings: HoughSettings,
    progress: Progress,
) -> list[list[Scene]]:
    """Each image, encoded at each training scale."""
    numbers = {name: number for number, name in enumerate(names)}
    normalised = np.repeat([FEATURES[n].spherical for n in encoder.vocabularies], encoder.sizes)

    def encode(sample: Sample, scale: float) -> Scene:
        example = Example.read(sample, numbers, settings.resolution, scale)
        firings = encoder(example.frame)
        on, flat = example.on_objects(firings.points), (1, example.frame.size[0])
        firm = spread_corners(example.frame.grey, encoder.spacing, _FAINT)
        faint = ~np.isin(firings.points @ flat, firm @ flat)
        faint &= ~on[(on & faint).sum(1) > _MOST_FAINT * on.sum(1)].any(0)
        return Scene(firings, example.objects, example.boxes, example.ignore, on, faint, normalised)

    scenes = stream(lambda sample: [encode(sample, scale) for scale in settings.scales], data)
    return list(tracked(scenes, "Encoding scenes", len(data), progress))


def strongest_votes(spaces: HoughSpaces, scenes: Iterable[Scene]) -> Iterator[np.ndarray]:
    """Per scene, shape (3, n_objects): the strongest vote where the object is present, where it
    is absent, and away from it where it is present. NaN marks what a scene cannot tell."""
    bin_size = spaces.associations.bin_size

    def measure(scene: Scene) -> np.ndarray:
        votes = spaces.votes(scene.firings.binned(bin_size, spaces.n_words))
        bins = (np.indices(votes.shape[:2])[::-1].reshape(2, -1).T + 0.5) * bin_size
        votes = votes.reshape(len(bins), -1)
        counted = ~boxes.contain(scene.ignore, bins).any(0)
        strongest = np.full((3, spaces.n_objects), np.nan)
        if counted.any():
            strongest[1] = votes[counted].max(0)
        for number in np.unique(scene.objects):
            away = counted & ~boxes.contain(scene.boxes[scene.objects == number], bins).any(0)
            strongest[:2, number] = votes[:, number].max(), np.nan
            strongest[2, number] = votes[away, number].max() if away.any() else np.nan
        strongest[:, spaces.associations.copies == 0] = np.nan
        return strongest

    return stream(measure, scenes)


def fit_threshold(
    unseen: np.ndarray, memorised: np.ndarray, weights: np.ndarray
) -> tuple[float, ...]:
    """The threshold, then the mean and deviation when absent and when present, of one object.

    The votes are `strongest_votes`, shape (n_scenes, 3): by associations that left each
    scene out, and by all of them. Memorised scenes vote far too high, so they only fill gaps.
    """
    present, absent, away, seen, seen_absent, seen_away = (
        np.stack([votes, weights], 1)[~np.isnan(votes)] for votes in (*unseen.T, *memorised.T)
    )
    prior = min(0.5, seen[:, 1].sum() / weights.sum())
    if len(absent) < _FEWEST_ABSENCES:
        absent = np.concatenate([seen_absent, away if len(away) else seen_away])
    if len(present) < 2:
        present = seen.mean(0) * [[0.25, 1], [0.75, 1]]
    if len(absent) < 2:
        absent = np.concatenate([absent, present.mean(0) * [[0.2, 1], [0.5, 1]]])
    moments = *_moments(*absent.T), *_moments(*present.T)
    return max(map_threshold(*moments, prior), moments[0], 1.0), *moments


def _moments(votes: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    return np.average(votes, weights=weights), float(np.cov(votes, aweights=weights)) ** 0.5
