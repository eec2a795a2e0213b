"""A whole detection against OpenCV's SIFT extraction alone, on clutter50's test frames."""

import os
import subprocess
import sys
import time
from pathlib import Path

import common
import numpy as np

import sightword
from sightword.compute.stopwatch import listening


def main() -> None:
    parser = common.parser(__doc__, "the clutter50 folder")
    parser.add_argument("models", nargs="+", type=Path, help="saved by clutter.py")
    parser.add_argument("--frames", type=int, default=200)
    args = parser.parse_args()
    frames = common.read_frames(args.data / "test.json", args.frames)
    detectors = {
        detector.preset: detector for detector in map(sightword.Detector.load, args.models)
    }
    calls = {"SIFT extraction": common.sift_extraction()}
    calls |= {name: detector.detect for name, detector in detectors.items()}

    common.print_heading(
        "threads", "method", "median ms", "99th percentile ms", "times SIFT's speed"
    )
    for threads in sorted({min(2, os.cpu_count() or 1), 1}, reverse=True):
        sightword.set_threads(threads)
        times = common.time_calls(calls, frames)
        for name, values in times.items():
            median, slow = np.percentile(values, [50, 99])
            ratio = np.median(times["SIFT extraction"]) / median
            common.print_row(threads, name, f"{median:.1f}", f"{slow:.1f}", f"{ratio:.1f}")

    for name, detector in detectors.items():
        with listening() as seconds:
            for frame in frames:
                detector.detect(frame)
        common.print_heading(f"stage of {name}", "mean ms on one thread")
        for stage, total in seconds.items():
            common.print_row(stage, f"{1000 * total / len(frames):.1f}")

    common.print_heading("model", "seconds from launching sightword detect to its first result")
    image = sightword.load_dataset(args.data / "test.json")[0].path
    for name, model in zip(detectors, args.models, strict=True):
        common.print_row(name, f"{np.median([first_result(model, image) for _ in range(3)]):.2f}")


def first_result(model: Path, image: Path) -> float:
    command = [sys.executable, "-m", "sightword", "detect", model, image, "--format", "jsonl"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        if not process.stdout.readline():
            raise SystemExit("sightword detect gave no result")
        return time.perf_counter() - started


if __name__ == "__main__":
    main()
