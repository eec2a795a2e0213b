"""Fit the scorer's weights on development photos and drawn scenes, and write them into the source.

Models are kept in the work folder, so a refit after a change to a measure skips the training. The
folder also gets weights that were fitted without each set, for ``scenes.py --leave-out``.
"""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import common
import monotone_network
import numpy as np
from context_fit import Decided, fitted_bar, fitted_leniency
from scorer_jobs import COMPOSED, Job, all_jobs

import sightword
from sightword import boxes
from sightword.hypotheses import Hypotheses
from sightword.pipeline import Job as Search
from sightword.score.context import most_gain, signs
from sightword.score.fitted import GREY_WEIGHTS, WEIGHTS, FittedScorer
from sightword.score.inputs import inputs_of
from sightword.suppress import suppressed
from sightword.teaching.exemplars import Exemplars

_COMPOSED_F1 = 0.25  # those jobs are many, and each has few photos
_EMPTY = 0.8  # the bar deals with photos that hold none of the objects, so they count for less
# The share of those that may have a detection, which sets the bar. The network was fitted on them,
# so new photos may get somewhat more. In grey so much looks alike that a high bar silences jobs.
_FALSE_PHOTOS, _FALSE_GREY_PHOTOS = 0.015, 0.03
_DUPLICATE = 0.15  # a row that another speaks for matters only in ranking below that one
_MISNAMED = 0.5  # how right a wrong name on a true object counts as
_STEPS = 600, 800, 5000  # each round labels the rows by what the one before would report


@dataclass
class Shot:
    """One photo's hypotheses, and the truth."""

    empty: bool
    grey: bool
    found: Hypotheses
    objects: np.ndarray
    boxes: np.ndarray
    ignore: np.ndarray


Evidence = dict[Job, tuple[Exemplars, list[Shot]]]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("work", type=Path, help="a folder for models and for left-out weights")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    context, jobs = multiprocessing.get_context("spawn"), all_jobs()
    with ProcessPoolExecutor(os.cpu_count(), context, sightword.set_threads, (1,)) as pool:
        gathered = pool.map(partial(gather, args.data, args.work, args.seed), jobs)
        fit_all(dict(zip(jobs, gathered, strict=True)), args.work, pool.map)


def gather(data: Path, work: Path, seed: int, job: Job) -> tuple[Exemplars, list[Shot]]:
    path = work / f"{job.name}.sightword"
    if not path.exists():
        effort = 0.5 if job.group in COMPOSED else 1
        sightword.Detector(seed=seed, effort=effort).fit(job.teaching(data)).save(path)
    model, shots = sightword.Detector.load(path).model, []
    for kind, sample in job.photos(data):
        search = Search.planned(model, sample.read())[-1 if kind == "spoilt" else 0]
        rows = [row for row, name in enumerate(sample.names) if name in model.names]
        objects = np.array([model.names.index(sample.names[row]) for row in rows], int)
        truth = objects, sample.xyxy[rows], sample.ignore
        grey = search.model is not model
        shots.append(Shot(kind == "empty", grey, search.searched()[0], *truth))
    print(job.name, flush=True)
    return model.exemplars, [shot for shot in shots if len(shot.found)]


def fit_all(evidence: Evidence, work: Path, mapper: Callable = map) -> None:
    coloured, grey = (_only(evidence, grey=grey) for grey in (False, True))
    _fit_in_rounds(grey, GREY_WEIGHTS)
    _fit_context(grey, GREY_WEIGHTS, _FALSE_GREY_PHOTOS)
    tables = _fit_in_rounds(coloured, WEIGHTS)
    _fit_context(coloured, WEIGHTS, _FALSE_PHOTOS)
    rests = [[t for job, t in tables.items() if job.group != name] for name in common.SCENE_SETS]
    paths = [work / f"without-{name}.json" for name in common.SCENE_SETS]
    list(mapper(partial(_fit, steps=_STEPS[-1]), rests, paths))
    for name, path in zip(common.SCENE_SETS, paths, strict=True):
        rest = {job: own for job, own in coloured.items() if job.group != name}
        _fit_context(rest, path, _FALSE_PHOTOS)


def _only(evidence: Evidence, *, grey: bool) -> Evidence:
    return {
        job: (exemplars, kept)
        for job, (exemplars, shots) in evidence.items()
        if (kept := [shot for shot in shots if shot.grey == grey])
    }


def _fit_in_rounds(evidence: Evidence, path: Path) -> dict[Job, tuple[np.ndarray, ...]]:
    """Returns each job's last `_table`."""
    scorer = None
    for steps in _STEPS:
        tables = {job: _table(job, *own, scorer) for job, own in evidence.items()}
        _fit(list(tables.values()), path, steps)
        scorer = FittedScorer(path)
    return tables


def _fit_context(evidence: Evidence, path: Path, false_photos: float) -> None:
    scorer = FittedScorer(path)
    empty = [
        (_decided(shot.found, exemplars, scorer), exemplars.objects.max() + 1)
        for job, (exemplars, shots) in evidence.items()
        for shot in shots
        if job.usual and shot.empty
    ]
    bar = fitted_bar(empty, false_photos)
    leniency = fitted_leniency([_outcome(job, *own, scorer, bar) for job, own in evidence.items()])
    monotone_network.write(scorer.weights._replace(bar=bar, leniency=leniency), path)


def _outcome(
    job: Job, exemplars: Exemplars, shots: list[Shot], scorer: FittedScorer, bar: float
) -> Decided:
    parts, shots = [], [shot for shot in shots if not shot.empty]
    count = exemplars.objects.max() + 1
    for shot in shots:
        kept = _decided(shot.found, exemplars, scorer)
        hits, gains = _hits(kept, shot), most_gain(kept, count, bar)
        same = np.tile(signs(kept, count), (len(kept), 1))
        counted = hits | ~_ignored(kept, shot)
        parts.append([column[counted] for column in (kept.log_odds, gains, same, hits)])
    importance = job.importance * (_COMPOSED_F1 if job.group in COMPOSED else 1)
    copies = sum(len(shot.objects) for shot in shots)
    return Decided(*map(np.concatenate, zip(*parts, strict=True)), copies, importance)


def _decided(found: Hypotheses, exemplars: Exemplars, scorer: FittedScorer) -> Hypotheses:
    return suppressed(replace(found, log_odds=scorer.log_odds(found)), exemplars, rivalry=True)


def _fit(tables: list[tuple[np.ndarray, ...]], path: Path, steps: int) -> None:
    columns = map(np.concatenate, zip(*tables, strict=True))
    monotone_network.write(monotone_network.fitted(*columns, steps), path)


def _table(
    job: Job, exemplars: Exemplars, shots: list[Shot], scorer: FittedScorer | None
) -> tuple[np.ndarray, ...]:
    """Inputs, whether each row is right, and its importance. A job with many copies counts for
    only a little more than one with few."""
    labelled = [(inputs_of(shot.found), *_labels(shot, exemplars, scorer)) for shot in shots]
    inputs, right, importance = map(np.concatenate, zip(*labelled, strict=True))
    importance *= job.importance
    return inputs, np.float32(right), importance / (importance @ right + 60) ** 0.7


def _labels(
    shot: Shot, exemplars: Exemplars, scorer: FittedScorer | None
) -> tuple[np.ndarray, np.ndarray]:
    found = shot.found
    overlap = _overlaps(found, shot).max(1, initial=0)
    right = np.float32(overlap >= 0.7)
    importance = _DUPLICATE * ((overlap >= 0.7) | (overlap < 0.4)) * ~_ignored(found, shot)
    if scorer:
        found = replace(found, log_odds=scorer.log_odds(found)).with_evidence(
            row=np.arange(len(found))
        )
        kept = suppressed(found, exemplars, rivalry=True)
        rows, hits = kept.evidence["row"].astype(int), _hits(kept, shot)
        # A second guess at a copy does harm only as far as suppression leaves it standing.
        standing = np.where(overlap[rows] > 0.3, (kept.scores / found.scores[rows]).clip(0, 1), 1)
        right[rows], importance[rows] = hits, np.where(hits, 1, standing * ~_ignored(kept, shot))
        # On a true object, the likeliest name is worth reporting even when it is often wrong.
        misnamed = (boxes.iou(kept.boxes, shot.boxes) >= 0.5).any(1) & (overlap[rows] < 0.3)
        misnamed &= kept.column("runs_on") < 0.5  # but a part of it is no name for it
        right[rows[misnamed & (kept.scores >= 0.99 * found.scores[rows])]] = _MISNAMED
    return right, importance * (_EMPTY if shot.empty else 1)


def _overlaps(found: Hypotheses, shot: Shot) -> np.ndarray:
    return boxes.iou(found.boxes, shot.boxes) * (found.objects[:, None] == shot.objects)


def _ignored(found: Hypotheses, shot: Shot) -> np.ndarray:
    return boxes.intersections(found.boxes, shot.ignore).max(1, initial=0) > 0.4 * boxes.areas(
        found.boxes
    )


def _hits(kept: Hypotheses, shot: Shot) -> np.ndarray:
    """Best first, each takes the free true box that it overlaps most."""
    overlaps, hits = _overlaps(kept, shot), np.zeros(len(kept), bool)
    for row in np.flatnonzero(overlaps.max(1, initial=0) >= 0.5):
        if overlaps[row].max() >= 0.5:
            hits[row], overlaps[:, overlaps[row].argmax()] = True, 0
    return hits


if __name__ == "__main__":
    main()
