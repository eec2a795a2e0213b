"""Following copies between searches: its speed against SIFT extraction, and what it loses."""

import time
from functools import partial
from pathlib import Path

import common
import counting
import numpy as np
from box_video import BOX

import sightword
from sightword import boxes
from sightword.compute.parallel import stream
from sightword.hypotheses import THRESHOLD
from sightword.video.counting.counter import WEAK
from sightword.video.keyframes import search_sparingly


def tracked(results) -> list[sightword.Detections]:
    """What ``detect --track`` does after the search."""
    tracker = sightword.Tracker()
    return [tracker.update(found[found.scores >= THRESHOLD], f.time) for f, found in results]


def totals(results, lines: tuple[int, ...]) -> dict:
    height = results[0][1].image_size[1]
    counter = sightword.Counter([(x, 0, x, height) for x in lines], min_score=THRESHOLD)
    for frame, found in results:
        counter.update(found, frame.time)
    return counter.totals()


def losses(full: list, spared: list) -> tuple[int, int, float]:
    """Detections with no partner, the longest delay of a copy, and the median gap of centres."""
    lost, gaps, appeared, reported = 0, [], {}, {}
    for number, (wanted, got) in enumerate(zip(full, spared, strict=True)):
        overlaps = boxes.iou(wanted.xyxy, got.xyxy) * (wanted.names[:, None] == got.names)
        for track, centre, row in zip(wanted.tracks, wanted.centres, overlaps, strict=True):
            appeared.setdefault(track, number)
            if row.max(initial=0) < 0.5:
                lost += 1
            else:
                reported.setdefault(track, number)
                gaps.append(np.hypot(*(centre - got.centres[row.argmax()])))
    delays = [reported.get(track, len(full)) - number for track, number in appeared.items()]
    return lost, max(delays), float(np.median(gaps))


def measure(clip: counting.Clip) -> None:
    frames, sift, searches = list(sightword.Video(clip.video)), common.sift_extraction(), []
    weak = partial(clip.detector.detect, min_score=WEAK * THRESHOLD)

    def counted(image: np.ndarray) -> sightword.Detections:
        searches.append(None)
        return weak(image)

    def timed(results) -> tuple[list, list, float]:
        began, kept = time.perf_counter(), []
        found = tracked(kept.append(result) or result for result in results)
        return kept, found, 1000 * (time.perf_counter() - began) / len(frames)

    tracked((frame, weak(frame.image)) for frame in frames[:20])  # loads the kernels
    full, wanted, full_ms = timed(stream(lambda frame: (frame, weak(frame.image)), frames))
    sift_ms = np.median(common.time_calls({"": sift}, [f.image for f in frames[::8]])[""])
    spared, got, spared_ms = timed(search_sparingly(frames, counted, THRESHOLD))
    lost, delay, gap = losses(wanted, got)
    common.print_row(
        clip.group,
        f"{len(searches)} of {len(frames)}",
        *(f"{value:.1f}" for value in (sift_ms, full_ms, spared_ms, sift_ms / spared_ms)),
        f"{lost} of {sum(map(len, wanted))}",
        delay,
        f"{gap:.1f}",
        totals(full, clip.lines) == totals(spared, clip.lines),
    )


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("drawn", nargs="*", type=Path, help="folders of field cases, one per seed")
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep models here; reuse them")
    args = parser.parse_args()
    x0, y0, x1, y1 = BOX
    crop = sightword.read_image(args.data / "video" / "box-reference.jpg")[y0:y1, x0:x1]
    sample = sightword.Sample(crop, ["box"], [[0, 0, x1 - x0, y1 - y0]])
    detector = sightword.Detector(seed=args.seed).fit(sightword.Dataset([sample]))
    common.print_heading(
        *("clip", "frames searched", "SIFT, ms", "searching all, ms", "following, ms"),
        *("times SIFT", "detections lost", "longest delay", "median gap, px", "same counts"),
    )
    measure(counting.Clip("box.mp4", args.data / "video" / "box.mp4", detector, (320,), 1, 0))
    for clip in counting.clips(args.data, args.drawn, args.seed, args.models):
        measure(clip)


if __name__ == "__main__":
    main()
