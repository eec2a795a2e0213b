"""The memory of ``sightword detect --track --draw`` over a long video of tiny frames."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil
from common import print_heading, print_row

import sightword
from sightword.demo.objects import draw_objects
from sightword.demo.run import write_scenes
from sightword.demo.scenes import compose_scene

SIZE = 160, 120


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--frames", type=int, default=10_000)
    arguments.add_argument("--preset", default="paper")
    arguments.add_argument("--seed", type=int, default=0)
    options = arguments.parse_args()
    rng, objects = np.random.default_rng(options.seed), draw_objects()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scenes = (
            compose_scene(objects, ["book"], rng, size=SIZE, max_turn=5, scales=(0.4, 0.42))
            for _ in range(12)
        )
        write_scenes(scenes, folder / "labels.json")
        data = sightword.load_dataset(folder / "labels.json")
        detector = sightword.Detector(options.preset, options.seed, resolution=SIZE[0])
        detector.fit(data).save(folder / "model")
        images = [sightword.read_image(sample.path) for sample in data]
        with sightword.VideoWriter(folder / "long.mp4") as writer:
            # Some more than are measured, so that the command still runs at the last sample.
            for i in range(options.frames + 1000):
                writer.write(np.roll(images[i // 50 % len(images)], i % 5, 1))

        command = [sys.executable, "-m", "sightword", "detect", "model", "long.mp4", "--track"]
        command += ["--draw", "drawn", "--format", "jsonl"]
        print_heading("frames", "detections", "resident MB")
        with psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
            detections = 0
            for done, line in enumerate(process.stdout, 1):
                detections += len(json.loads(line)["detections"])
                if done <= options.frames and done % max(1, options.frames // 10) == 0:
                    print_row(done, detections, process.memory_info().rss / 1e6)
        sys.exit(process.returncode)


if __name__ == "__main__":
    main()
