"""Making a model, and teaching it more."""

from __future__ import annotations

import threading
from dataclasses import replace
from pathlib import Path

import numpy as np

from sightword import boxes
from sightword.compute.parallel import opencv_unthreaded, side_by_side
from sightword.errors import SettingError
from sightword.features.pretrained.download import published_weights
from sightword.features.pretrained.efficientnet import pruned
from sightword.hypotheses import THRESHOLD
from sightword.io.dataset import Dataset
from sightword.model import Model
from sightword.pipeline import find
from sightword.plan.windows import TaughtSizes, usual_zoom
from sightword.presets import Preset
from sightword.progress import Progress
from sightword.propose.hough.voter import HoughVoter
from sightword.propose.pose.training import train_poses
from sightword.propose.pose.voter import PoseVoter
from sightword.propose.region.voter import RegionVoter
from sightword.settings import FewShotSettings, HoughSettings, Settings
from sightword.teaching.lessons import Lessons
from sightword.teaching.photos import Reading, read_samples
from sightword.training.calibration import left_out, outcomes, rated, real_trials, synthetic_trials
from sightword.training.practice import DRAFT, Material, practice_for, with_checkpoints
from sightword.training.unlabelled import without_unlabelled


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


@opencv_unthreaded()
def extended(model: Model, data: Dataset, seed: int, progress: Progress) -> Model:
    """A model that also knows these objects or views, and has been tried on them."""
    if not isinstance(model.settings, FewShotSettings):
        return _counted(model, data, seed, progress)
    rng = np.random.default_rng([seed, len(model.lessons)])
    readings = _read(model, data, rng, progress)
    new = Lessons.joined([reading.lessons for reading in readings])
    fresh = np.flatnonzero(~new.repeats(model.lessons))
    if not len(fresh):
        return model
    every_view = [view for reading in readings for view in reading.views]
    views, (focus, firsts) = [every_view[row] for row in fresh], np.unique(new.objects[fresh], True)
    grown = model.with_lessons(new[fresh], views).with_names(_names(model, data))
    grown = with_checkpoints(grown, len(model.lessons) + firsts[focus < len(model.names)])
    material = Material(
        dict(zip(grown.lessons.ids[len(model.lessons) :].tolist(), views, strict=True)),
        [reading.photo for reading in readings if reading.photo],
    )
    material = without_unlabelled(grown, material, rng, _noted(progress, "to look for copies"))
    practice, finished = practice_for(grown, focus, rng, material), threading.Event()

    def regions() -> Model:
        final = practice.done(progress)
        finished.set()
        return final

    def afterwards(stage: str, done: int, total: int) -> None:  # one stage is shown at a time
        if finished.is_set():
            progress(stage, done, total)

    def poses_and_rating() -> tuple[PoseVoter, list[np.ndarray]]:
        backgrounds = material.photos, practice.composer.grounds
        poses = train_poses(
            model.poses, views, grown.lessons.objects, *backgrounds, rng, afterwards
        )
        rows = left_out(readings, len(model.names), rng)
        unseen = [readings[row] for row in rows]
        draft = _draft(
            model, replace(grown, proposers={"pose": poses}), material, unseen, rng, afterwards
        )
        trials = real_trials(data, readings, rows, seed, colour=poses.colour)
        return poses, list(outcomes(draft, trials))

    final, (poses, results) = side_by_side(regions, poses_and_rating)
    final = final.with_proposers(pose=poses)
    earlier = np.bincount(model.lessons.objects[~model.lessons.rejected], None, len(final.names))
    calibration = rated(final.calibration, results, real=True, earlier=earlier)
    if untried := [number for number in focus.tolist() if not calibration.real[number]]:
        trials = synthetic_trials(practice.composer, untried)
        calibration = rated(calibration, outcomes(final, trials), real=False)
    return replace(final, calibration=calibration)


def _draft(
    known: Model,
    grown: Model,
    material: Material,
    unseen: list[Reading],
    rng: np.random.Generator,
    progress: Progress,
) -> Model:
    """A quicker model that has learned nothing from some of the photos, to be tried on those."""
    new = np.arange(len(grown.lessons)) >= len(known.lessons)
    hidden = new & np.isin(grown.lessons.photos, [one.lessons.photos[0] for one in unseen])
    if not (unseen and (new & ~hidden).any()):
        return known
    draft = grown.keeping(np.ones(len(grown.names), bool), ~hidden)
    photos = [p for p in material.photos if all(p.views is not one.views for one in unseen)]
    focus = np.unique(grown.lessons.objects[new & ~hidden])
    draft = draft.with_proposers(region=known.regions)
    practice = practice_for(draft, focus, rng, material._replace(photos=photos), DRAFT)
    return practice.done(_noted(progress, "to rate it"))


def _noted(progress: Progress, purpose: str) -> Progress:
    return lambda stage, done, total: progress(f"{stage}, {purpose}", done, total)


def _counted(model: Model, data: Dataset, seed: int, progress: Progress) -> Model:
    """A ``paper`` model that has also counted these scenes."""
    settings, names = model.settings, _names(model, data)
    assert isinstance(settings, HoughSettings)
    if not model.names and (unknown := sorted(set(settings.bin_sizes) - set(names))):
        raise SettingError(f"bin_sizes names {unknown[0]!r}, which is not in the data")
    hough = model.hough.extended(data, names, settings, seed, progress)
    return model.with_names(names).with_proposers(hough=hough)


def _read(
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


def _names(model: Model, data: Dataset) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*model.names, *data.names]))
