"""Counts on drawn belts and real clips, by our tracker and by those of the trackers package."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import common
import numpy as np

import sightword
from sightword.hypotheses import THRESHOLD
from sightword.video.counting.counter import WEAK

SACHET = 584, 588, 733, 669  # in frame 0 of conveyor.mp4; model-labelled
BELT_LINES = 200, 410, 520  # before, behind and after the post
# Three bottles stand there at first, and four times one is put back. They move only up and down.
BOTTLES, BOTTLE_LINES = 7, (200, 430)
PEERS = "SORTTracker", "ByteTrackTracker", "OCSORTTracker", "BoTSORTTracker", "CBIoUTracker"


class Clip(NamedTuple):
    group: str
    video: Path
    detector: sightword.Detector
    lines: tuple[int, ...]  # the x of each, drawn from top to bottom
    seen: int
    forward: int  # over each line; nothing goes back


def clips(data: Path, drawn: list[Path], seed: int, models: Path | None) -> Iterator[Clip]:
    for folder in drawn:
        case = folder / "conveyor"
        count, detector = int((case / "count.txt").read_text()), common.taught(case, seed, models)
        yield Clip("drawn belts", case / "belt.mp4", detector, BELT_LINES, count, count)
    video = data / "video" / "conveyor.mp4"
    yield Clip("conveyor.mp4", video, sachet_detector(video, seed), (480,), 14, 13)
    case = data / "cases" / "bottles"
    detector = common.taught(case, seed, models)
    yield Clip("bottles", case / "bottle-detection.mp4", detector, BOTTLE_LINES, BOTTLES, 0)


def sachet_detector(video: Path, seed: int) -> sightword.Detector:
    with sightword.Video(video) as frames:
        first = sightword.Sample(next(frames).image, ["sachet"], [SACHET])
    return sightword.Detector(seed=seed).fit(sightword.Dataset([first]))


def peers() -> dict[str, Callable[[], object]]:
    """Each with our thresholds: once as it comes, and once loosened for things that move fast."""
    try:
        import trackers
    except ImportError:
        print("To compare: pip install --no-deps trackers")
        return {}
    makers = {}
    for name in PEERS:
        kind = getattr(trackers, name)
        known = inspect.signature(kind).parameters
        usual = {"track_activation_threshold": THRESHOLD, "high_conf_det_threshold": THRESHOLD}
        # Camera motion needs the frames, and the others have only the detections.
        usual = {k: v for k, v in (usual | {"enable_cmc": False}).items() if k in known}
        loose = {key: 0.01 for key in known if key.startswith("minimum_iou")}
        loose |= {"minimum_consecutive_frames": 1}
        makers[name] = partial(kind, **usual)
        makers[f"{name}, loosened"] = partial(kind, **usual, **loose)
    return makers


def by_peer(peer, found: sightword.Detections) -> sightword.Detections:
    given = found.to_supervision()
    given.data["row"] = np.arange(len(found))
    tracked = peer.update(given)
    if not len(tracked):
        return replace(found[:0], tracks=np.zeros(0, int))
    tracked = tracked[tracked.tracker_id >= 0]
    return replace(found[np.asarray(tracked["row"], int)], tracks=tracked.tracker_id)


def errors(clip: Clip, frames: list, peer: object = None) -> tuple[int, int]:
    """How far the copies seen are out, and the crossings of all lines together."""
    height = frames[0][1].image_size[1]
    counter = sightword.Counter([(x, 0, x, height) for x in clip.lines], min_score=THRESHOLD)
    for time, found in frames:
        counter.update(by_peer(peer, found) if peer else found, time)
    totals = counter.totals()
    ways = [[sum(counts.values()) for counts in line.values()] for line in totals["lines"]]
    crossings = sum(abs(forward - clip.forward) + back for forward, back in ways)
    return abs(sum(totals["seen"].values()) - clip.seen), crossings


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("drawn", nargs="*", type=Path, help="folders of field cases, one per seed")
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep models here; reuse them")
    args = parser.parse_args()
    makers = {"Sightword": lambda: None, **peers()}
    results: dict[str, dict[str, list]] = {name: {} for name in makers}
    for clip in clips(args.data, args.drawn, args.seed, args.models):
        detect = partial(clip.detector.detect, min_score=WEAK * THRESHOLD)
        frames = [(frame.time, detect(frame.image)) for frame in sightword.Video(clip.video)]
        for name, make in makers.items():
            results[name].setdefault(clip.group, []).append(errors(clip, frames, make()))
    groups = list(results["Sightword"])
    common.print_heading("tracker", "exact clips", *(f"{g}: seen, crossings out" for g in groups))
    for name, by_group in results.items():
        every = np.vstack(list(by_group.values()))
        cells = (", ".join(map(str, np.sum(by_group[group], 0))) for group in groups)
        common.print_row(name, f"{(~every.any(1)).sum()} of {len(every)}", *cells)


if __name__ == "__main__":
    main()
