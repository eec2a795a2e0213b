"""The jobs that the scorer is fitted on: what each teaches, and its development photos."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import common
import numpy as np
from compose_clutter import crowd_job
from drawn_jobs import DRAWN_JOBS, bench_job, coil_job, crop, drawn_job, grain_job, token_job
from print_jobs import pack_job, page_job
from spoiling import grey, moved, spoilt

import sightword


class Family(NamedTuple):
    """Composed jobs: how many, how much each counts, and what makes its lessons and so many scenes
    from the data folder and its number."""

    count: int
    importance: float
    make: Callable[[Path, int, int], tuple[sightword.Dataset, list[sightword.Sample]]]
    scenes: int = 10


COMPOSED = {
    "drawn": Family(DRAWN_JOBS, 0.7, lambda _, number, scenes: drawn_job(number, scenes)),
    "benches": Family(10, 0.6, lambda _, number, scenes: bench_job(number, scenes)),
    "tokens": Family(8, 0.6, lambda _, number, scenes: token_job(number, scenes)),
    "grains": Family(12, 0.35, lambda _, number, scenes: grain_job(number, scenes)),
    "pages": Family(10, 0.6, lambda _, number, scenes: page_job(number, scenes)),
    "packs": Family(20, 0.8, pack_job, 20),
    "coil": Family(10, 0.5, coil_job),
    "crowds": Family(4, 2.5, crowd_job, 40),
}
# How much a real job counts, by the way that it was taught. Five boxes an object is the usual case.
_IMPORTANCE = {"few5": 1.5, "few1": 0.8, "here": 0.8, "there": 0.8, "half": 0.8, "crops": 0.4}
_KINDS = "cards", "coins"  # each name covers several prints, so no one crop could teach it
_SETTINGS = "here", "there"  # taught on one kind of background, and sought on the others
_VARIED = "cards", "boards", "pills", "coins"  # the sets that have several
_PHOTOS, _PIXELS = 90, 28_000_000  # at most, of one job's own set


@dataclass(frozen=True)
class Job:
    """``group`` is a set of photos or in `COMPOSED`. ``way`` is how it is taught, or a number."""

    group: str
    way: str

    @property
    def name(self) -> str:
        return f"{self.group}-{self.way}"

    @property
    def usual(self) -> bool:
        """Whether it is real, and taught from boxes in its own setting."""
        return self.way in ("few5", "few1")

    @property
    def importance(self) -> float:
        return _IMPORTANCE.get(self.way) or COMPOSED[self.group].importance

    def teaching(self, data: Path) -> sightword.Dataset:
        if self.group in COMPOSED:
            return COMPOSED[self.group].make(data, int(self.way), 0)[0]
        if self.way in _SETTINGS:
            return _enough(_settings(data, self.group)[_SETTINGS.index(self.way)])
        if self.way == "half":
            return half_known(_labels(data, self.group, "few5"))
        few = _labels(data, self.group, "few5" if self.way == "few5" else "few1")
        if self.way != "crops":
            return few
        largest = {}
        for sample in few:
            for row, (name, box) in enumerate(zip(sample.names, sample.xyxy, strict=True)):
                largest.setdefault(name, []).append((np.prod(box[2:] - box[:2]), sample, row))
        best = (max(rows, key=lambda entry: entry[0]) for rows in largest.values())
        return sightword.Dataset(crop(sample, row) for _, sample, row in best)

    def photos(self, data: Path) -> Iterator[tuple[str, sightword.Sample]]:
        """Each with its kind: as it is, moved, spoilt, or empty of the job's objects. Most come a
        second time, in grey."""
        rng, greying = np.random.default_rng(list(self.name.encode())).spawn(2)
        for i, (kind, sample) in enumerate(self._photos(data, rng)):
            yield kind, sample
            if kind != "spoilt" and (kind != "empty" or i % 2):
                yield kind, spoilt(sample, greying, [grey])

    def _photos(
        self, data: Path, rng: np.random.Generator
    ) -> Iterator[tuple[str, sightword.Sample]]:
        if family := COMPOSED.get(self.group):
            own = family.make(data, int(self.way), family.scenes)[1]
            yield from (("plain", sample) for sample in own)
            yield from (("spoilt", spoilt(sample, rng)) for sample in own[:3])
        else:
            own = development(data, self.group)
            if self.way in _SETTINGS:
                own = _settings(data, self.group)[1 - _SETTINGS.index(self.way)]
            own = [own[i] for i in rng.permutation(len(own))]
            own = own[: min(_PHOTOS, _PIXELS // own[0].read()[..., 0].size)]
            yield from (("plain", sample) for sample in own)
            yield from (("moved", moved(sample, rng)) for sample in own[:40:2])
            yield from (("spoilt", spoilt(sample, rng)) for sample in own[1:30:2])
        sets = [name for name in common.SCENE_SETS if name != self.group]
        each, backgrounds = (16, 50) if self.usual else (2, 10)
        empty = [p.path for name in sets for p in rng.permutation(development(data, name))[:each]]
        empty += rng.permutation(common.backgrounds(data)[::4])[:backgrounds].tolist()
        for path in rng.permutation(empty)[: 8 if self.group in COMPOSED else None]:
            yield "empty", sightword.Sample(path)


def all_jobs() -> list[Job]:
    real = [Job(name, way) for way in ("few5", "few1", "crops") for name in common.SCENE_SETS]
    real = [job for job in real if job.way != "crops" or job.group not in _KINDS]
    real += [Job(name, way) for way in _SETTINGS for name in _VARIED]
    real += [Job(name, "half") for name in common.SCENE_SETS if name not in _KINDS]
    return real + [Job(group, str(i)) for group, own in COMPOSED.items() for i in range(own.count)]


@cache
def _labels(data: Path, name: str, split: str) -> sightword.Dataset:
    return sightword.load_dataset(data / "scenes" / name / f"{split}.json")


@cache
def _settings(data: Path, name: str) -> list[list[sightword.Sample]]:
    """The training photos in two halves, whose median colours differ most."""
    photos = list(_labels(data, name, "train"))
    colours = np.array([np.median(photo.read()[::8, ::8], (0, 1)) for photo in photos])
    colours -= colours.mean(0)
    axis = np.linalg.svd(colours)[2][0]
    order = np.argsort(colours @ axis * np.sign(axis.sum()))
    return [[photos[i] for i in half] for half in np.array_split(order, 2)]


def _enough(photos: list[sightword.Sample]) -> sightword.Dataset:
    """Photos at random, for as long as they show an object that has under five boxes."""
    chosen, counts = [], Counter()
    for row in np.random.default_rng(0).permutation(len(photos)):
        if any(counts[name] < 5 for name in photos[row].names):
            chosen.append(photos[row])
            counts.update(photos[row].names)
    return sightword.Dataset(chosen)


def half_known(photos: sightword.Dataset) -> sightword.Dataset:
    """Every second object. The others are never seen, like the flavours beside a user's own."""
    samples = []
    for photo in photos:
        if (own := np.isin(photo.names, sorted(photos.names)[::2])).any():
            names = np.array(photo.names)[own].tolist()
            samples.append(
                sightword.Sample(photo.path, names, photo.xyxy[own], ignore=photo.xyxy[~own])
            )
    return sightword.Dataset(samples)


def development(data: Path, name: str) -> list[sightword.Sample]:
    """The training photos that no job teaches from."""
    taught = {sample.path for split in ("few1", "few5") for sample in _labels(data, name, split)}
    return [sample for sample in _labels(data, name, "train") if sample.path not in taught]
