"""The studio under load: throughput against the library's, and errors and memory while teaching.

It starts its own server on 127.0.0.1, talks to nothing else, and exits with 1 if a target is
missed. It needs no data: the scenes are drawn.
"""

import argparse
import itertools
import json
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np
import psutil

import sightword
from sightword.demo.objects import draw_objects
from sightword.demo.run import write_scenes
from sightword.demo.scenes import compose_scene

KNOWN, ADDED = ["book", "circuit board", "playing card"], "sardines"
LEAST_SHARE, MOST_GROWTH = 0.8, 0.1

Job = Callable[[int], object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of load with teaching")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--effort", type=float, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        objects, rng = draw_objects(), np.random.default_rng(0)
        scenes = (compose_scene(objects, [*KNOWN, ADDED], rng) for _ in range(8))
        photos = write_scenes(scenes, Path(folder, "photos.json"))
        lesson = write_scenes([compose_scene(objects, KNOWN, rng)], Path(folder, "lesson.json"))
        model = Path(folder, "load.sightword")
        detector = sightword.Detector(effort=args.effort).fit(lesson)
        detector.save(model)
        with studio(model) as (client, server):
            passed = measure(detector, photos, client, server, args.seconds, args.clients)
    sys.exit(0 if passed else 1)


def measure(
    detector: sightword.Detector,
    photos: sightword.Dataset,
    client: httpx2.Client,
    server: psutil.Process,
    seconds: float,
    clients: int,
) -> bool:
    files = [photo.path.read_bytes() for photo in photos]
    errors: list[str] = []
    memory: list[int] = []

    def send(method: str, path: str, **options: object) -> None:
        try:
            client.request(method, path, **options).raise_for_status()
        except httpx2.HTTPError as error:
            errors.append(f"{path}: {error}")

    def in_library(turn: int) -> None:
        detector.detect(photos[turn % len(files)].path)

    def over_http(turn: int) -> None:
        send("POST", "/api/detect", files={"image": files[turn % len(files)]})

    def teach(turn: int) -> None:
        # Each lesson is undone, so that growth is a leak and not a larger model.
        number = turn % len(files)
        drawn = json.dumps([{"name": ADDED, "xyxy": photos[number].xyxy[-1].tolist()}])
        send("POST", "/api/teach", files={"image": files[number]}, data={"boxes": drawn})
        send("POST", "/api/undo")

    def watch_memory(turn: int) -> None:
        memory.append(server.memory_info().rss)
        time.sleep(0.1)

    for warm_up in (in_library, over_http, teach):
        warm_up(0)
    # The library is taken at its best: called in a loop, or from as many threads as the clients.
    looped, threaded = (sum(rates([in_library] * n, seconds / 6)) for n in (1, clients))
    served = sum(rates([over_http] * clients, seconds / 6))
    lessons, _, *busy = rates([teach, watch_memory, *[over_http] * clients], seconds)

    share = served / max(looped, threaded)
    peaks = [part.max() / 1e6 for part in np.array_split(memory, 4)]
    growth = peaks[-1] / peaks[1] - 1  # the first quarter is still filling its buffers
    print(f"library          {looped:.1f} images/s in a loop, {threaded:.1f} from threads")
    print(f"HTTP             {served:.1f} images/s: {share:.0%} (target {LEAST_SHARE:.0%})")
    print(f"while teaching   {sum(busy):.1f} images/s, and a lesson in {1 / lessons:.1f} s")
    print(f"peak MB/quarter  {' '.join(f'{peak:.0f}' for peak in peaks)}: {growth:+.1%}")
    print(f"errors           {len(errors)}", *errors[:5], sep="\n")
    return not errors and share >= LEAST_SHARE and growth <= MOST_GROWTH


def rates(jobs: list[Job], seconds: float) -> list[float]:
    """Repeat each job on a thread of its own, and give the turns per second of each."""
    started = time.perf_counter()

    def repeat(job: Job) -> float:
        for turn in itertools.count(1):
            job(turn)
            if (taken := time.perf_counter() - started) >= seconds:
                break
        return turn / taken

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(repeat, jobs))


@contextmanager
def studio(model: Path) -> Iterator[tuple[httpx2.Client, psutil.Process]]:
    token = secrets.token_hex(16)
    command = [sys.executable, "-m", "sightword", "studio", model, "--port", "0", "--token", token]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        with ThreadPoolExecutor(1) as relay:
            try:
                line = next((line for line in server.stderr if "http://127.0.0.1:" in line), None)
                if line is None:
                    sys.exit("the studio did not start; is the studio extra installed?")
                next(server.stderr)  # the rest of its greeting
                relay.submit(sys.stderr.writelines, server.stderr)  # a full pipe would stall it
                with httpx2.Client(
                    base_url=line.split()[-1].partition("#")[0],
                    headers={"Authorization": f"Bearer {token}"},
                    timeout=300,
                    trust_env=False,  # no proxy
                ) as client:
                    yield client, psutil.Process(server.pid)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
