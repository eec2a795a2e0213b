"""Making a model, and teaching it more."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from sightword import boxes
from sightword.compute.table import new_numbers
from sightword.errors import SettingError
from sightword.features.pretrained.download import published_weights
from sightword.features.pretrained.efficientnet import pruned
from sightword.hypotheses import THRESHOLD
from sightword.io.dataset import Dataset
from sightword.model import Calibration, Model
from sightword.pipeline import find
from sightword.plan.windows import TaughtSizes, usual_zoom
from sightword.presets import Preset
from sightword.progress import Progress
from sightword.propose.hough.voter import HoughVoter
from sightword.propose.pose.training import train_poses
from sightword.propose.pose.voter import PoseVoter
from sightword.propose.protocol import Proposer
from sightword.propose.region.training import train_regions
from sightword.propose.region.voter import RegionVoter
from sightword.settings import FewShotSettings, HoughSettings, Settings
from sightword.teaching.lessons import Lessons
from sightword.teaching.photos import Reading, read_samples
from sightword.teaching.scenes import Composer
from sightword.teaching.views import View
from sightword.training.calibration import left_out, outcomes, rated, real_trials, synthetic_trials
from sightword.training.registration import registered

_DRAFT_EFFORT = 0.3
_MOST_REPLAYED = 300  # views of other objects, shown as negatives while adding


def untaught(
    preset: Preset,
    settings: Settings,
    vocabulary: Dataset,
    weights: Path | None,
    seed: int,
    progress: Progress,
) -> Model:
    """A model of no objects. ``paper`` learns its words here; ``accurate`` gets its network."""
    if isinstance(settings, HoughSettings):
        hough = HoughVoter.empty(vocabulary, settings, seed, progress)
        return Model.empty(preset, settings, hough=hough)
    assert isinstance(settings, FewShotSettings)
    backbone = pruned(published_weights(weights)) if settings.pretrained else {}
    regions = RegionVoter.empty(backbone, colour=settings.colour)
    return Model.empty(preset, settings, pose=PoseVoter((), settings.colour), region=regions)


def extended(model: Model, data: Dataset, seed: int, progress: Progress) -> Model:
    """A model that also knows these objects or views, and has been tried on them."""
    if not isinstance(model.settings, FewShotSettings):
        return _counted(model, data, seed, progress)
    rng, effort = np.random.default_rng([seed, len(model.lessons)]), model.settings.effort
    names, readings = _names(model, data), read(model, data, rng, progress)
    final, composer = taught(model, names, readings, effort, rng, progress)

    # A quicker model, of the other photos, is tried on those left out.
    rows, draft = left_out(readings, len(model.names), rng), model
    rest = [reading for row, reading in enumerate(readings) if row not in rows]
    if rows and any(reading.views for reading in rest):
        draft = taught(model, names, rest, _DRAFT_EFFORT * effort, rng, _as_draft(progress))[0]
    results = list(
        outcomes(draft, real_trials(data, readings, rows, seed, colour=model.poses.colour))
    )
    calibration = rated(final.calibration, results, real=True)
    untried = {names.index(name) for name in data.names}
    untried -= {number for result in results for number in result[:, 0].tolist()}
    if untried:
        trials = synthetic_trials(composer, sorted(untried))
        calibration = rated(calibration, outcomes(final, trials), real=False)
    return replace(final, calibration=calibration)


def without_lessons(model: Model, gone: np.ndarray, seed: int, progress: Progress) -> Model:
    """Forget the lessons that a boolean array marks. An object goes with its last view, and one
    that keeps some practises again on those."""
    views, objects = ~model.lessons.rejected, model.lessons.objects
    kept = np.isin(np.arange(len(model.names)), objects[views & ~gone])
    focus = np.unique(new_numbers(kept)[objects[views & gone & kept[objects]]])
    model = model.keeping(kept, ~gone)
    if not len(focus):
        return model
    assert isinstance(model.settings, FewShotSettings)
    rng = np.random.default_rng([seed, len(model.lessons)])
    composer = Composer(
        _replayed(model, focus, rng), [], focus.tolist(), seed, colour=model.poses.colour
    )
    scenes = _scene_count(len(focus), len(focus), model.settings.effort, first=False)
    regions = train_regions(model.regions, composer, focus, len(model.names), scenes, rng, progress)
    return registered(replace(model, proposers={**model.proposers, "region": regions}), focus)


def _as_draft(progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{stage}, to rate it", done, total)


def _counted(model: Model, data: Dataset, seed: int, progress: Progress) -> Model:
    """A ``paper`` model that has also counted these scenes."""
    settings, names = model.settings, _names(model, data)
    assert isinstance(settings, HoughSettings)
    if not model.names and (unknown := sorted(set(settings.bin_sizes) - set(names))):
        raise SettingError(f"bin_sizes names {unknown[0]!r}, which is not in the data")
    proposers = {"hough": model.hough.extended(data, names, settings, seed, progress)}
    return replace(
        model, names=names, proposers=proposers, calibration=Calibration.blank(len(names))
    )


def read(
    model: Model, data: Dataset, rng: np.random.Generator, progress: Progress
) -> list[Reading]:
    numbers = {name: number for number, name in enumerate(_names(model, data))}
    objects = np.array([numbers[name] for sample in data for name in sample.names])
    sides = boxes.sides(np.concatenate([sample.xyxy for sample in data]))
    sizes, resolution = TaughtSizes.of(objects, sides, 0 * sides), model.settings.resolution

    def zoom_for(image: np.ndarray) -> float:  # as the plan would, but enlarging adds nothing
        longest = max(image.shape[:2])
        return min(sizes.zoom(longest, resolution), max(1, usual_zoom(longest, resolution)))

    def find_known(image: np.ndarray) -> np.ndarray:
        return find(model, image, 0.6 * THRESHOLD)[0].boxes if model.names else np.zeros((0, 4))

    return read_samples(data, numbers, zoom_for, find_known, rng, progress)


def taught(
    model: Model,
    names: tuple[str, ...],
    readings: list[Reading],
    effort: float,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Model, Composer]:
    """A few-shot model that also knows these lessons, and the composer of its scenes."""
    new = Lessons.joined([reading.lessons for reading in readings])
    fresh = ~new.repeats(model.lessons)
    views = [view for reading in readings for view in reading.views]
    views, focus = [views[row] for row in np.flatnonzero(fresh)], np.unique(new.objects)
    grown = model.with_lessons(new[fresh], views)
    photos = [reading.photo for reading in readings if reading.photo]
    shown, seed = [*views, *_replayed(model, focus, rng)], int(rng.integers(1 << 32))
    composer = Composer(shown, photos, focus.tolist(), seed, colour=model.poses.colour)
    scenes = _scene_count(len(focus), len(new), effort, first=not model.names)
    proposers: dict[str, Proposer] = {
        "pose": train_poses(
            model.poses, views, grown.lessons.objects, photos, composer.grounds, rng, progress
        ),
        "region": train_regions(model.regions, composer, focus, len(names), scenes, rng, progress),
    }
    blank = Calibration.blank(len(names) - len(model.names))
    calibration = Calibration.joined([model.calibration, blank])
    grown = replace(grown, names=names, proposers=proposers, calibration=calibration)
    return registered(grown, focus), composer


def _names(model: Model, data: Dataset) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*model.names, *data.names]))


def _replayed(model: Model, focus: np.ndarray, rng: np.random.Generator) -> list[View]:
    """Every earlier view of the objects in focus, and some of the others."""
    rows = np.flatnonzero(~model.lessons.rejected)
    own = np.isin(model.lessons.objects[rows], focus)
    others = rng.permutation(rows[~own])[:_MOST_REPLAYED]
    return [model.lessons.view(row) for row in [*rows[own], *others]]


def _scene_count(n_objects: int, n_views: int, effort: float, *, first: bool) -> int:
    """More objects and more views each repay more practice; a first model builds the units."""
    base = 900 * min(1, 0.3 + 0.15 * n_objects if first else 0.25 * n_objects - 0.05)
    variety = np.clip(np.sqrt(n_views / n_objects / 8), 1, 2.5)
    variety *= np.clip(np.sqrt(n_objects / 20), 1, 1.6)
    return max(100, round(effort * max(base * variety, 12 * n_objects)))
