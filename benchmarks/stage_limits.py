"""Each stage's time on one core, beside the least that its arithmetic and memory traffic allow."""

import timeit
from pathlib import Path

import common
import numpy as np

import sightword
from sightword.compute.products import multiply
from sightword.compute.short_products import ShortLinear
from sightword.compute.stopwatch import listening
from sightword.features.pretrained.efficientnet import _blocks
from sightword.model import Model
from sightword.pipeline import Job
from sightword.plan.windows import Window
from sightword.propose.pose.patches import frame_patches
from sightword.propose.pose.voter import NEIGHBOURS
from sightword.propose.region.votes import cell_points
from sightword.propose.vocabulary import Vocabulary
from sightword.teaching.exemplars import N_EDGES, SIDE

_LINE = 64  # bytes that a lookup at a random place brings


def main() -> None:
    parser = common.parser(__doc__, "the clutter50 folder")
    parser.add_argument("models", nargs="+", type=Path, help="default or accurate ones")
    parser.add_argument("--frames", type=int, default=40)
    args = parser.parse_args()
    sightword.set_threads(1)
    frames = common.read_frames(args.data / "test.json", args.frames)
    rates = peak_rates()
    print(f"One core: {rates[0] / 1e9:.0f} G multiply-adds and {rates[1] / 1e9:.0f} GB a second")
    for detector in map(sightword.Detector.load, args.models):
        needed = [work(detector.model, frame) for frame in frames]
        rounds = []
        for frame in frames:
            with listening() as seconds:
                detector.detect(frame)
            rounds.append(seconds)
        common.print_heading(
            f"stage of {detector.preset}", "M multiply-adds", "MB", "limit ms", "ms"
        )
        for stage in dict.fromkeys(stage for one in rounds for stage in one):
            cells, spent = ["-"] * 3, 1000 * np.median([one.get(stage, 0) for one in rounds])
            if stage in needed[0]:  # the rest is bookkeeping, with no arithmetic to speak of
                amounts = np.mean([one[stage] for one in needed], 0)
                cells = [f"{v:.1f}" for v in (*amounts / 1e6, 1000 * (amounts / rates).max())]
            common.print_row(stage, *cells, f"{spent:.1f}")


def peak_rates() -> np.ndarray:
    """Multiply-adds a second in a 16-bit product within the cache, and bytes from beyond it."""
    linear, rows = ShortLinear.of(np.ones((400, 256)), 0, 1), np.ones((240, 400), np.int16)
    block = np.ones(32_000_000, np.uint8)
    fastest = [
        min(timeit.repeat(f, number=1, repeat=50)) for f in (lambda: linear(rows), block.max)
    ]
    return np.divide((rows.size * 256, block.size), fastest)


def work(model: Model, rgb: np.ndarray) -> dict[str, tuple[float, float]]:
    """Per stage, a rough count of its multiply-adds, and the bytes that it must move."""
    job = Job.planned(model, rgb)[0]
    window, (shard,), found = Window(rgb, job.tiles[0]), model.poses.shards, job.searched()[0]
    pyramid, cells, head = window.pyramid, model.regions.cells, model.regions.boxes
    pixels, levels = pyramid.grey[0].size, pyramid.useful_levels
    patches = frame_patches(pyramid, colour=True).descriptors
    queries = multiply(patches, shard.projection[1:]) + shard.projection[0]
    probed = Vocabulary(shard.vocabulary).nearest(queries, shard.probes)
    filed, depth = np.bincount(shard.entries.words), queries.shape[1]
    sizes = [grey.shape[::-1] for grey in pyramid.grey[:levels]]
    n_cells = sum(len(cell_points(size)) for size in sizes)
    n_poses, n_votes = (found.views >= 0).sum(), len(model.regions.ballots(window, model.exemplars))
    n_boxes, n_matches = 3 * len(found), len(patches) * NEIGHBOURS
    map_bytes = 4 / 3 * pixels * sum(2 * t.channels / t.stride**2 for t in model.regions.types)
    per_pixel = (14 * 36 + 100) / 4 + (network_per_pixel(model) if model.regions.backbone else 0)
    return {
        "pyramid": (8 * pixels, 7 * pixels),
        "steered jets": (2 * pixels * 45 + len(patches) * (208 * 106 + 1250), 6 * pixels),
        "nearest patches": (
            depth * (len(patches) * len(shard.vocabulary) + filed[probed].sum()),
            (depth + 4) * filed[np.unique(probed)].sum(),
        ),
        "pose votes": (200 * n_matches, 2 * _LINE * n_matches),
        "edges": (n_poses * N_EDGES * 1500, n_poses * N_EDGES * 30 * 16),
        "verification": (n_poses * SIDE**2 * 75, n_poses * SIDE**2 * 8),
        "feature maps": (4 / 3 * pixels * per_pixel, 2 * pixels + map_bytes),
        "region votes": (
            n_cells * (cells.hidden.size + cells.presence.size) + 4 * cells.n_units * n_votes,
            map_bytes + 2 * cells.hidden.size,
        ),
        "group regions": (200 * n_votes, 40 * n_votes),
        "box head": (
            n_boxes * head.hidden.size,
            2 * head.hidden.size + 8 * n_boxes * len(head.hidden),
        ),
    }


def network_per_pixel(model: Model) -> float:
    total, places = 0.0, 1 / 4  # after the stem
    for *_, layers in _blocks():
        for layer in layers:
            places /= layer.stride**2
            total += places * model.regions.backbone[f"{layer.name}.weight"].size
    return total


if __name__ == "__main__":
    main()
