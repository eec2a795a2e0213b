"""What the benchmarks share: the data folder, timing, and tables."""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

import sightword
from sightword.evaluation.metrics import Evaluation

SCENE_SETS = ("cards", "boards", "snacks", "desk", "pills", "coins", "shapes", "village")


def parser(description: str | None, folder: str = "the data folder") -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("data", type=Path, help=folder)
    result.add_argument("--seed", type=int, default=0)
    return result


def print_row(*cells: object) -> None:
    """One row of a Markdown table."""
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def meeting_criterion(result: Evaluation) -> int:
    """The objects found in over 80% of their scenes and falsely in under 5% of the others."""
    rates = [(row.detection_rate, row.false_positive_rate) for row in result.objects]
    return sum(found > 0.8 and false < 0.05 for found, false in rates if None not in (found, false))


def taught(case: Path, seed: int, models: Path | None) -> sightword.Detector:
    """A detector of a case's teach folder, kept among ``models`` if that is given."""
    path = models and models / f"{case.parent.name}-{case.name}-seed{seed}.sightword"
    if path and path.exists():
        return sightword.Detector.load(path)
    detector = sightword.Detector(seed=seed).fit(sightword.load_dataset(case / "teach"))
    if path:
        detector.save(path)
    return detector


def backgrounds(data: Path) -> list[Path]:
    """Photos of nothing in particular. Every fourth is for development."""
    return sorted((data / "caltech-101" / "BACKGROUND_Google").glob("*.jpg"))


def peak_gigabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e6)


def read_frames(labels: Path, count: int) -> list[np.ndarray]:
    return [sightword.read_image(sample.path) for sample in sightword.load_dataset(labels)[:count]]


def sift_extraction() -> Callable[[np.ndarray], object]:
    sift = cv2.SIFT_create()
    return lambda rgb: sift.detectAndCompute(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None)


def time_calls(
    calls: Mapping[str, Callable[[np.ndarray], object]], frames: Sequence[np.ndarray]
) -> dict[str, np.ndarray]:
    """Milliseconds per frame. The calls take turns in short runs, so that drift hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for start in range(0, len(frames), 20):
        for name, call in calls.items():
            call(frames[start - 1])
            for frame in frames[start : start + 20]:
                began = time.perf_counter()
                call(frame)
                times[name].append(1000 * (time.perf_counter() - began))
    return {name: np.array(values) for name, values in times.items()}
