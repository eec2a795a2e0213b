"""A frame's time against an earlier release's, taking turns on the same frames."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

_RUN = 20  # frames in a turn
_WORKER = """
import json, sys, time, sightword
detector, paths = sightword.Detector.load(sys.argv[1]), sightword.load_dataset(sys.argv[2])
for line in sys.stdin:
    frames, times = [sightword.read_image(paths[i].path) for i in json.loads(line)], []
    for frame in [frames[-1], *frames]:
        began = time.perf_counter()
        detector.detect(frame)
        times.append(1000 * (time.perf_counter() - began))
    print(json.dumps(times[1:]), flush=True)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="of the frames")
    parser.add_argument("source", type=Path, help="the release's src folder")
    parser.add_argument("models", type=Path, nargs=2, help="the release's, then today's")
    parser.add_argument("--frames", type=int, default=200)
    args = parser.parse_args()
    settings = os.environ | {"PYTHONPATH": str(args.source)}, os.environ
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    workers = [
        subprocess.Popen([sys.executable, "-c", _WORKER, model, args.labels], env=env, **pipes)
        for model, env in zip(args.models, settings, strict=True)
    ]
    times: tuple[list[float], list[float]] = [], []
    for start in range(0, args.frames, _RUN):
        for worker, own in zip(workers, times, strict=True):
            print(list(range(start, min(start + _RUN, args.frames))), file=worker.stdin, flush=True)
            own += json.loads(worker.stdout.readline())
    for worker in workers:
        worker.communicate()
    old, new = np.median(times, 1)
    print(f"release {old:.1f} ms, today {new:.1f} ms: {new / old:.2f} times as long")


if __name__ == "__main__":
    main()
