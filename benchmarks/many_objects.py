"""Time, memory, model size and accuracy as generated objects grow from 10 to 1,000."""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import common
import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from sift_peer import SiftPeer

import sightword
from sightword.demo.objects import generated_object
from sightword.demo.run import write_scenes
from sightword.demo.scenes import compose_scene

_COLUMNS = "training s", "peak GB", "model MB", "AP50", "frame ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", nargs="+", type=int, default=[10, 100, 1000])
    parser.add_argument("--scenes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, default=Path("many-objects.png"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folders = [Path(temporary, str(count)) for count in args.counts]
        spawn = multiprocessing.get_context("spawn")  # so that each peak of memory is its own
        with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
            costs = list(pool.map(train, folders, [args] * len(folders)))
        tests = [sightword.load_dataset(folder / "test.json") for folder in folders]
        # Every model is timed on the same frames, whose objects they all know.
        frames = common.read_frames(folders[0] / "test.json", args.scenes)
        ours = [sightword.Detector.load(folder / "model.sightword") for folder in folders]
        times = common.time_calls({str(i): d.detect for i, d in enumerate(ours)}, frames * 10)
        rows: dict[str, list[list[float]]] = {"default": [], "SIFT matching": []}
        for i, (folder, test) in enumerate(zip(folders, tests, strict=True)):
            accuracy = sightword.evaluate(ours[i], test).ap50
            rows["default"].append([*costs[i], accuracy, np.median(times[str(i)])])
            started = time.perf_counter()
            peer = SiftPeer().fit(sightword.load_dataset(folder / "objects"))
            cost = [time.perf_counter() - started, np.nan, np.nan]
            slow = np.median(common.time_calls({"": peer.detect}, frames[:3])[""])
            rows["SIFT matching"].append([*cost, sightword.evaluate(peer, test).ap50, slow])
    common.print_heading("method", "objects", *_COLUMNS)
    for method, table in rows.items():
        for count, row in zip(args.counts, table, strict=True):
            cells = zip(row, (".0f", ".2f", ".0f", ".3f", ".0f"), strict=True)
            common.print_row(
                method, count, *("-" if np.isnan(v) else format(v, f) for v, f in cells)
            )
    plot(args.counts, rows, args.plot)


def train(folder: Path, args: argparse.Namespace) -> list[float]:
    """Write one cut-out of each object and some test scenes, and learn: seconds, GB and MB."""
    names = [f"object{number:04}" for number in range(int(folder.name))]
    (folder / "objects").mkdir(parents=True)
    for number, name in enumerate(names):
        Image.fromarray(generated_object(number)).save(folder / "objects" / f"{name}.png")
    rng, scenes = np.random.default_rng(args.seed), []
    for _ in range(args.scenes):
        shown = {names[i]: generated_object(int(i)) for i in rng.choice(len(names), 5, False)}
        scenes.append(compose_scene(shown, list(shown), rng))
    write_scenes(scenes, folder / "test.json")
    data, started = sightword.load_dataset(folder / "objects"), time.perf_counter()
    detector = sightword.Detector(seed=args.seed).fit(data)
    cost = [time.perf_counter() - started, common.peak_gigabytes()]
    detector.save(folder / "model.sightword")
    return [*cost, (folder / "model.sightword").stat().st_size / 1e6]


def plot(counts: list[int], rows: dict[str, list[list[float]]], path: Path) -> None:
    figure, axes = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
    for axis, column in zip(axes, (4, 3, 0), strict=True):
        for method, table in rows.items():
            axis.plot(counts, np.array(table)[:, column], "o-", label=method)
        scale = {"ylim": (0, 1.02)} if column == 3 else {"yscale": "log"}
        axis.set(xscale="log", xlabel="objects", title=_COLUMNS[column], **scale)
    axes[0].legend()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    main()
