"""image -> plan -> propose -> measure -> score -> suppress. A preset chooses the parts."""

from __future__ import annotations

import threading
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.parallel import each, side_by_side
from sightword.compute.stopwatch import stage
from sightword.features.light import greyed, light_of
from sightword.features.packed import Packed
from sightword.hypotheses import THRESHOLD, Ballots, Hypotheses
from sightword.measure import MEASURES, Search
from sightword.measure.peers import measure_peers
from sightword.model import Model
from sightword.plan.closer import closer_tiles
from sightword.plan.windows import Tile, Window, tiles, usual_zoom
from sightword.score import SCORERS
from sightword.suppress import suppressed

_FEWEST_PIXELS = 8  # on a side of the working image


class Job:
    """The search of one RGB image's ``tiles``, in one light."""

    def __init__(self, model: Model, rgb: np.ndarray, tiles: list[Tile]) -> None:
        self.model, self.rgb, self.tiles = model, rgb, tiles
        self.size = rgb.shape[1], rgb.shape[0]
        self._pixels: Packed | None = None
        self._packing = threading.Lock()

    @property
    def pixels(self) -> Packed:
        """Packed once, by the first tile that has a thread to spare."""
        with self._packing, stage("pyramid"):
            if self._pixels is None:
                self._pixels = Packed.of(self._compared())
            return self._pixels

    def _compared(self) -> np.ndarray:
        """What the measures read."""
        if not self.model.preset.measures:
            return self.rgb[:1, :1]
        return self.rgb if self.model.poses.colour else greyed(self.rgb)

    @classmethod
    def planned(cls, model: Model, rgb: np.ndarray, resolution: int | None = None) -> list[Job]:
        """One job for each light that the image may have been taken in. ``resolution`` overrules
        the plan's choice."""
        size, longest = (rgb.shape[1], rgb.shape[0]), max(rgb.shape[:2])
        if not model.names:
            return [cls(model, rgb, [])]
        if not model.preset.adaptive:
            zoom = min(1.0, (resolution or model.settings.resolution) / longest)
            return [cls(model, rgb, [Tile(zoom, (0, 0, *size))])]
        with stage("plan"):
            usual = model.settings.resolution
            # A user's own resolution stands, and a single view has no patches to spare.
            thrifty = usual == model.preset.settings.resolution and not model.traits.seen_once.any()
            zoom = model.taught_sizes.zoom(longest, usual, thrifty=thrifty)
            zoom = usual_zoom(longest, resolution) if resolution else zoom
            nothing = min(size) * zoom < _FEWEST_PIXELS or _is_blank(rgb)
            light = light_of(rgb)
            searched = [] if nothing else tiles(size, zoom)
            colour = model.poses.colour and not model.taught_light.colour_lost(light)
            lightings = model.taught_light.lightings(rgb, light)[: None if colour else 1]
        return [cls(model if colour else model.in_grey, lit, searched) for lit in lightings]

    def searched(self, min_score: float = 0.0) -> tuple[Hypotheses, Hypotheses]:
        """Every hypothesis with its evidence, and what is `decided` from them. Doubtful places are
        searched again, more closely."""
        parts = each(lambda tile: self._measured(tile, min_score), self.tiles)
        found = measure_peers(Hypotheses.joined(parts))
        distinct = decided(self.model, found)
        if distinct.column("seen_once").any():
            closer = closer_tiles(distinct, self.size, self.tiles[0].zoom)
            if more := each(lambda tile: self._measured(tile, min_score), closer):
                found = measure_peers(Hypotheses.joined(parts + more))
                distinct = decided(self.model, found)
        return found, distinct

    def _measured(self, tile: Tile, min_score: float) -> Hypotheses:
        model, window = self.model, Window(self.rgb, tile)
        proposers = [model.proposers[name] for name in model.preset.proposers]
        voting = [partial(one.propose, window, model.exemplars, min_score) for one in proposers]
        *proposed, pixels = side_by_side(*voting, lambda: self.pixels)
        found = window.to_input(Hypotheses.joined(proposed))
        found = found[window.touches(found.boxes)] if tile.core else found
        search = Search(model, window, pixels)
        for name in model.preset.measures:
            if not len(found):
                return Hypotheses.none()
            with stage(name):
                found = MEASURES[name](found, search)
        return found[window.owns(boxes.centres(found.boxes))] if tile.core else found

    def ballots(self) -> Ballots:
        parts = [Ballots.none()]
        for tile in self.tiles:
            window = Window(self.rgb, tile)
            votes = (p.ballots(window, self.model.exemplars) for p in self.model.proposers.values())
            parts += map(window.ballots_to_input, votes)
        return Ballots.joined(parts)


def find(
    model: Model, rgb: np.ndarray, min_score: float = 0.0, resolution: int | None = None
) -> tuple[Hypotheses, Job]:
    """Distinct hypotheses from this score up, best first, in the light that explains the most."""
    jobs = Job.planned(model, rgb, resolution)
    results = [(job.searched(min_score)[1], job) for job in jobs]
    found, job = max(results, key=lambda result: _explained(result[0]))
    return found[found.scores >= min_score], job


def decided(model: Model, found: Hypotheses) -> Hypotheses:
    if not len(found):
        return found
    scorer = SCORERS[model.preset.scorer]
    with stage("score"):
        found = replace(found, log_odds=scorer.log_odds(found))
    with stage("suppress"):
        found = suppressed(found, model.exemplars, rivalry=model.preset.rivalry)
    with stage("score"):
        return scorer.in_context(found, len(model.names))


def _explained(found: Hypotheses) -> float:
    """The copies that are expected to be right, each by how near its colours are to a view's. In a
    wrong light, a colour twin is found as surely."""
    return float((found.scores * found.column("palette"))[found.scores > THRESHOLD / 2].sum())


def _is_blank(rgb: np.ndarray) -> bool:
    """One flat colour has no outline, however well the colour matches. A few rows mostly tell."""
    return all(cv2.meanStdDev(rgb[::step])[1].max() < 0.1 for step in (32, 2))
