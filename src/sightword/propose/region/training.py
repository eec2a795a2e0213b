"""Training the region voter on synthetic scenes: first the cells, then their mistakes and boxes."""

from dataclasses import replace

import numpy as np

from sightword.compute.parallel import side_by_side, stream
from sightword.features.maps import Maps, Scales, box_scales, cell_scales
from sightword.features.pyramid import Pyramid
from sightword.progress import Progress, silent, tracked
from sightword.propose.region.network import Network, Reader
from sightword.propose.region.targets import box_targets, cell_targets
from sightword.propose.region.trainer import Targets, Trainer
from sightword.propose.region.voter import RegionVoter
from sightword.propose.region.votes import cast_votes, group_votes
from sightword.propose.region.whitening import Whitening
from sightword.teaching.scenes import SIDE, Composer

_FIRST_SHARE = 0.3  # of the scenes and steps, before mistakes are collected
_CELL_STEPS, _BOX_STEPS = 2.1, 0.8  # for each scene; more scenes gain more than more steps do
_FEWEST_PACED = 170  # scenes, so that a short practice still converges
_MOST_AT_ONCE = 128
_SAMPLE = 40  # scenes that whitening is fitted to
_UNITS_PER_ADDED, _MOST_GROWTH = 4, 2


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
    first makes the units.
    """
    rounds, n_known = np.array_split(taught, -(-len(taught) // _MOST_AT_ONCE)), len(known.priors)
    for i, part in enumerate(rounds):
        units = 0 if i else _new_units(known.cells.n_units, n_objects - n_known, n_objects)
        scenes = composer.focused(part.tolist())
        priors = np.append(known.priors, np.ones(n_objects - len(known.priors)))
        priors[part[part >= n_known]] = scenes.focus_share
        # A known object is more common in these scenes than it was taught to expect.
        shift = np.log(scenes.focus_share / priors[:n_known]) * np.isin(np.arange(n_known), part)
        count, known = n_scenes // len(rounds), _shifted(replace(known, priors=priors), shift)
        known = _train_round(known, scenes, part, n_objects, units, count, rng, progress)
        known = _shifted(known, -shift)
    return known


def _shifted(voter: RegionVoter, log_odds: np.ndarray) -> RegionVoter:
    return replace(voter, cells=voter.cells.shifted(log_odds), boxes=voter.boxes.shifted(log_odds))


def _train_round(
    known: RegionVoter,
    composer: Composer,
    taught: np.ndarray,
    n_objects: int,
    new_units: int,
    n_scenes: int,
    rng: np.random.Generator,
    progress: Progress,
) -> RegionVoter:
    seed, split = int(rng.integers(1 << 32)), max(_SAMPLE, round(_FIRST_SHARE * n_scenes))

    def begin(
        network: Network, scales: Scales, sample: list[Targets], power: float, pace: float
    ) -> Trainer:
        whitening = Whitening(Targets.joined(sample).descriptors, scales, power)
        steps = round(pace * max(n_scenes, _FEWEST_PACED))
        return Trainer(network, new_units, taught, n_objects, whitening, steps, rng.spawn(1)[0])

    def plain(index: int) -> Targets:
        scene, draws = composer.compose(index), np.random.default_rng([seed, index])
        return cell_targets(scene, Maps(Pyramid(scene.rgb), known.types, 1), None, draws)

    sample = list(stream(plain, range(_SAMPLE)))
    cells = begin(known.cells, cell_scales(known.types), sample, 0.4, _CELL_STEPS)
    more = stream(lambda index: cells.whitened(plain(index)), range(_SAMPLE, split))
    first = [
        *map(cells.whitened, sample),
        *tracked(more, "Composing scenes", split - _SAMPLE, progress),
    ]
    early = cells.run(Targets.joined(first), _FIRST_SHARE, progress)
    draft = Reader(early.keeping(taught), cell_scales(known.types))

    def mined(index: int) -> tuple[Targets, Targets]:
        scene, draws = composer.compose(index), np.random.default_rng([seed, index])
        maps = Maps(Pyramid(scene.rgb), known.types, 2)
        votes = cast_votes(draft, maps, 1)
        votes = replace(votes, objects=taught[votes.objects])
        proposed = group_votes(votes, (SIDE, SIDE))
        targets = cells.whitened(cell_targets(scene, maps, votes, draws))
        return targets, box_targets(scene, maps, proposed, draws)

    def mined_and_whitened(index: int) -> tuple[Targets, Targets]:
        of_cells, of_boxes = mined(index)
        return of_cells, boxes.whitened(of_boxes)

    pairs = list(stream(mined, range(split, split + _SAMPLE)))
    pace = _BOX_STEPS * (1 + bool(known.backbone))  # which gives it four times the inputs
    boxes = begin(known.boxes, box_scales(known.types), [b for _, b in pairs], 0.2, pace)
    pairs = [(of_cells, boxes.whitened(of_boxes)) for of_cells, of_boxes in pairs]
    rest = range(split + _SAMPLE, n_scenes)
    pairs += tracked(stream(mined_and_whitened, rest), "Finding mistakes", len(rest), progress)
    of_cells = Targets.joined(first + [targets for targets, _ in pairs])
    of_boxes = Targets.joined([targets for _, targets in pairs])
    first.clear()
    pairs.clear()
    networks = side_by_side(
        lambda: cells.run(of_cells, 1, progress), lambda: boxes.run(of_boxes, 1, silent)
    )
    return replace(known, cells=networks[0], boxes=networks[1])


def _new_units(have: int, n_added: int, n_objects: int) -> int:
    """The hidden layer grows with the log of the objects. Each added one gets a few units too,
    until there are so many that they can describe anything new."""
    wanted = 16 * round((176 + 14 * np.log2(n_objects)) / 16)
    more = min(_UNITS_PER_ADDED * n_added * min(n_added, 8), _MOST_GROWTH * wanted - have)
    return max(0, wanted - have, more if have else 0)
