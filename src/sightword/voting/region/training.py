"""Training the region voter on synthetic scenes: first the cells, then their mistakes and boxes."""

from dataclasses import replace

import numpy as np

from sightword.compute.parallel import both, stream
from sightword.features.maps import Maps, cell_units
from sightword.features.pyramid import Pyramid
from sightword.progress import Progress, silent, tracked
from sightword.teaching.scenes import SIDE, Composer
from sightword.voting.region.descent import Descent, Lessons
from sightword.voting.region.lessons import box_lessons, cell_lessons
from sightword.voting.region.network import Network, Reader
from sightword.voting.region.voter import RegionVoter
from sightword.voting.region.votes import cast_votes, group_votes
from sightword.voting.region.whitening import Whitening

_FIRST_SHARE = 0.3  # of the scenes and steps, before mistakes are collected
_MOST_AT_ONCE = 128
_SAMPLE = 40  # scenes that whitening is fitted to
_WORDS_PER_ADDED, _MOST_WORDS = 32, 640


def train_regions(
    known: RegionVoter,
    composer: Composer,
    taught: np.ndarray,
    n_objects: int,
    n_scenes: int,
    rng: np.random.Generator,
    progress: Progress,
) -> RegionVoter:
    """Teach these objects. The answers for all others stay as they were.

    A step costs more with every object in it, so many objects are taught in rounds, of which the
    first makes the words.
    """
    rounds = np.array_split(taught, -(-len(taught) // _MOST_AT_ONCE))
    for i, part in enumerate(rounds):
        words = 0 if i else _new_words(known.cells.n_words, len(taught), n_objects)
        scenes = composer.focused(part.tolist())
        known = _train_round(
            known, scenes, part, n_objects, words, n_scenes // len(rounds), rng, progress
        )
    return known


def _train_round(
    known: RegionVoter,
    composer: Composer,
    taught: np.ndarray,
    n_objects: int,
    new_words: int,
    n_scenes: int,
    rng: np.random.Generator,
    progress: Progress,
) -> RegionVoter:
    seed, split = int(rng.integers(1 << 32)), max(_SAMPLE, round(_FIRST_SHARE * n_scenes))

    def begin(network: Network, sample: list[Lessons], power: float, steps: int) -> Descent:
        whitening = Whitening(Lessons.joined(sample).descriptors, power)
        return Descent(network, new_words, taught, n_objects, whitening, steps, rng.spawn(1)[0])

    def plain(index: int) -> Lessons:
        scene, draws = composer.compose(index), np.random.default_rng([seed, index])
        return cell_lessons(scene, Maps(Pyramid(scene.rgb), known.types, 1), None, draws)

    sample = list(stream(plain, range(_SAMPLE)))
    cells = begin(known.cells, sample, 0.4, 4 * n_scenes)
    more = stream(lambda index: cells.whitened(plain(index)), range(_SAMPLE, split))
    first = [
        *map(cells.whitened, sample),
        *tracked(more, "Composing scenes", split - _SAMPLE, progress),
    ]
    early = cells.run(Lessons.joined(first), _FIRST_SHARE, progress)
    draft = Reader(early.keeping(taught), cell_units(known.types))

    def mined(index: int) -> tuple[Lessons, Lessons]:
        scene, draws = composer.compose(index), np.random.default_rng([seed, index])
        maps = Maps(Pyramid(scene.rgb), known.types, 2)
        votes = cast_votes(draft, maps, 1)
        votes = replace(votes, objects=taught[votes.objects])
        proposed = group_votes(votes, (SIDE, SIDE))
        lessons = cells.whitened(cell_lessons(scene, maps, votes, draws))
        return lessons, box_lessons(scene, maps, proposed, draws)

    def mined_and_whitened(index: int) -> tuple[Lessons, Lessons]:
        of_cells, of_boxes = mined(index)
        return of_cells, boxes.whitened(of_boxes)

    pairs = list(stream(mined, range(split, split + _SAMPLE)))
    boxes = begin(known.boxes, [b for _, b in pairs], 0.2, round(1.5 * n_scenes))
    pairs = [(of_cells, boxes.whitened(of_boxes)) for of_cells, of_boxes in pairs]
    rest = range(split + _SAMPLE, n_scenes)
    pairs += tracked(stream(mined_and_whitened, rest), "Finding mistakes", len(rest), progress)
    of_cells = Lessons.joined(first + [lessons for lessons, _ in pairs])
    of_boxes = Lessons.joined([lessons for _, lessons in pairs])
    first.clear()
    pairs.clear()
    networks = both(
        lambda: cells.run(of_cells, 1, progress), lambda: boxes.run(of_boxes, 1, silent)
    )
    return RegionVoter(known.types, *networks)


def _new_words(have: int, n_taught: int, n_objects: int) -> int:
    """The vocabulary grows with the log of the objects, and a little with each one added."""
    wanted = 16 * round((176 + 14 * np.log2(n_objects)) / 16)
    return max(0, min(max(wanted - have, _WORDS_PER_ADDED * min(n_taught, 5)), _MOST_WORDS - have))
