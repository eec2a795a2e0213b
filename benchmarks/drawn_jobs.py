"""Drawn jobs of the kinds that the real photos lack: rigid parts, look-alikes, crowds and screens.

A job's objects come from one family. It teaches a few, and its scenes also hold others that look
like them and must not be reported.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from drawn_camera import Camera
from sprites import (
    SIDE,
    blank,
    bracket,
    cut_shape,
    difference,
    glyph,
    icon,
    label,
    oval,
    packet,
    recoloured,
    relief_heights,
    ring,
    rod,
    screw,
    seed,
    twin_of,
    wheel,
)

import sightword

_FAMILIES = bracket, wheel, rod, icon, packet
_RELATIONS = "apart", "size", "mark", "mirror", "length", "colour", "alone"
# Each row's jobs take turns among its families, and among the relations between what they teach.
# Screens are full of things with one outline and colour, and so are boxes of screws.
_ROWS = (
    ("any", 35, _FAMILIES, _RELATIONS),
    ("parts", 15, (rod, bracket, rod, icon, packet), ("part", "part", "part", "alone", "alone")),
    ("icons", 9, (icon,), ("alone", "apart", "colour")),
    ("screws", 6, (screw,), ("part",)),
    ("glyphs", 16, (glyph,), ("alone", "apart")),
    ("games", 10, _FAMILIES, ("apart",)),  # screens whose things turn and overlap
    ("labels", 18, (label,), ("alone", "apart")),
)
_JOBS = [(kind, *choices) for kind, count, *choices in _ROWS for _ in range(count)]
DRAWN_JOBS = len(_JOBS)


def drawn_job(number: int, scenes: int) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """What to teach, and the scenes to search."""
    rng, (kind, *choices) = np.random.default_rng([7, number]), _JOBS[number]
    family, relation = (some[number % len(some)] for some in choices)
    toolbar = kind != "games" and (family in (icon, glyph) or (family is label and number % 3 > 0))
    if relation == "mirror" and family in (wheel, rod):  # their mirror images are themselves
        relation = "size"
    sprites = [family(np.random.default_rng([8, number]), rng) for _ in range(12)]
    taught = sprites[: {"alone": 1, "apart": 3}.get(relation, 1)]
    if relation not in ("alone", "apart"):
        taught += [twin_of(taught[0], relation, step, rng) for step in (1, 2)][
            : 1 + (relation != "mirror")
        ]
    unlike = (
        0.01 if family is label else 0.1 if toolbar else 0.3
    )  # a sign is small, and all that tells icons apart
    others = [s for s in sprites[3:] if min(difference(s, own) for own in sprites[:3]) > unlike]
    others += [] if relation == "colour" else recoloured(taught[0])
    if toolbar and family is icon and relation != "mark":
        others.append(twin_of(taught[0], "mark", 1, rng))
    named = [(f"thing {i}", sprite) for i, sprite in enumerate(taught)]

    smallest = {rod: 100, screw: 70, packet: 60, bracket: 50, label: 110}.get(family, 20)
    side = np.exp(
        rng.uniform(np.log(smallest), np.log(1.4 * smallest + (25 if family is glyph else 80)))
    )
    ground = (taught[0][0, 0, :3].mean() + rng.uniform(70, 186) + rng.normal(0, 12, 3)) % 256
    moves = 0.0 if relation in ("size", "length", "part") or rng.random() < 0.4 else 0.4
    if family is glyph:
        ground, moves = np.full(3, rng.uniform(200, 255)), moves * (rng.random() < 0.3)
    if family is label:
        ground = taught[0][0, 0, :3] if taught[0][0, 0, :3].min() > 220 else np.full(3, 245)
    camera = Camera(
        toolbar or kind == "games",
        side / SIDE,
        moves,
        ground,
        rng.random() < 0.3,
        family is packet and moves > 0,
    )
    camera.relief, camera.turns = rng.uniform(0, 1.3), not toolbar
    lessons = [camera.photo(named * 2, "apart", rng, new=False) for _ in range(rng.integers(1, 3))]
    if (rng.random() < 0.5 or kind in ("icons", "glyphs")) and kind != "screws":
        scale = camera.scale * (1.6 if moves and side > 35 else 1)
        upright = replace(camera, scale=scale, cluttered=False, upright=True)
        lessons = [crop(upright.photo([thing], "apart", rng, new=False), 0) for thing in named]

    shown = []
    for _ in range(scenes):
        layout = rng.choice(["apart", "heap", "rows"], p=[0.4, 0.35, 0.25])
        layout = "apart" if toolbar and layout == "heap" else layout
        count = 12 if family is label else int(np.clip(900 / side, 4, 16))
        pool = named * 2 + [
            ("", others[i])
            for i in rng.permutation(len(others))[: 9 if family is label else 2 * len(named)]
        ]
        if rng.random() < 0.2 and others:
            pool = [("", sprite) for sprite in others]
        things = [pool[i] for i in rng.integers(len(pool), size=count)]
        if layout == "rows" and family is not label:
            things = [named[rng.integers(len(named))]] * count
        shown.append(camera.photo(things, layout, rng, new=True))
    return sightword.Dataset(lessons), shown


def bench_job(number: int, scenes: int) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """Plain parts, most with holes, that are taught on paper and sought on other benches."""
    rng, kinds = np.random.default_rng([16, number]), (ring, bracket, rod, wheel, screw)
    parts = [kinds[(number + i) % 5](rng, rng) for i in range(10)]
    named = [(f"thing {i}", part) for i, part in enumerate(parts[: 1 + number % 2])]
    others = [("", p) for p in parts if min(difference(p, own) for _, own in named) > 0.5]
    paper = (235 if parts[0][0, 0, :3].mean() < 150 else 35) + rng.normal(0, 6, 3)
    camera = Camera(False, rng.uniform(0.22, 0.45), 0, paper, False)
    lessons = [camera.photo([part], "apart", rng, new=False) for part in named]
    pool, shown = named * (len(others) // len(named)) + others, []
    for _ in range(scenes):
        ground = rng.uniform(20, 220) + rng.normal(0, 40, 3)
        bench = replace(camera, ground=ground.clip(0, 255), cluttered=rng.random() < 0.4)
        things = [pool[i] for i in rng.integers(len(pool), size=7)]
        shown.append(bench.photo(things, "apart", rng, new=True))
    return sightword.Dataset([crop(s, 0) for s in lessons] if number % 4 > 1 else lessons), shown


def token_job(number: int, scenes: int) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """Stamped tokens and tablets of one outline, which differ in their relief and little else.
    Each copy catches the light in its own way, and the scenes have another camera's colours."""
    rng = np.random.default_rng([10, number])
    outline = oval(0, 0, 120, (48, 48, 6)[number % 3])
    metals = rng.integers(110, 210) + rng.integers(-45, 45, (1 + number % 2, 3))
    reliefs = [relief_heights(rng) for _ in range(3 + number % 4 + 1)]  # the last is not taught

    def token(which: int, tint: np.ndarray) -> tuple[str, np.ndarray]:
        rgba, angle = blank(np.zeros(3)), rng.uniform(0, 2 * np.pi)
        cut_shape(rgba, outline)
        slope = np.tensordot([np.cos(angle), np.sin(angle)], np.gradient(reliefs[which]), 1)
        light = np.exp(rng.normal(0, 0.2)) * (1 + rng.uniform(0.6, 2.5) * slope)
        colour = metals[which % len(metals)] * tint * np.exp(rng.normal(0, 0.04, 3))
        rgba[..., :3] = (light[..., None] * colour).clip(0, 255)
        return f"thing {which}" * int(which < len(reliefs) - 1), rgba

    camera = Camera(False, rng.uniform(0.25, 0.5), 0.4, rng.uniform(20, 80, 3), False)
    lessons = [
        camera.photo(
            [token(i, np.ones(3)) for i in range(len(reliefs) - 1)], "apart", rng, new=False
        )
        for _ in range(1 + number % 3)
    ]
    shown = []
    for _ in range(scenes):
        tint = np.exp(rng.normal(0, 0.12, 3))
        things = [token(which, tint) for which in rng.integers(len(reliefs), size=8)]
        elsewhere = replace(camera, ground=rng.uniform(30, 220) + rng.normal(0, 15, 3))
        shown.append(elsewhere.photo(things, rng.choice(["apart", "heap"]), rng, new=True))
    return sightword.Dataset(lessons), shown


def grain_job(number: int, scenes: int) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """Seeds, nuts and fruit, of which no two are alike. A few are boxed, and many are counted."""
    rng = np.random.default_rng([14, number])
    taught, boxed = 1 + number % 2, (1, 3, 5)[number % 3]

    def grown(kind: int) -> tuple[str, np.ndarray]:
        return f"thing {kind}" * int(kind < taught), seed(
            np.random.default_rng([15, number, kind]), rng
        )

    ground = (grown(0)[1][..., :3].mean() + rng.uniform(60, 196) + rng.normal(0, 15, 3)) % 256
    camera = Camera(False, rng.uniform(0.14, 0.4), 0.2, ground, number % 4 == 0)
    things = [grown(kind) for kind in range(taught) for _ in range(boxed)]
    lesson = camera.photo(things, "apart", rng, new=False)
    count = round(12 / camera.scale**2 if number % 4 == 3 else 7 / camera.scale)  # packed, or loose
    lessons = (
        [crop(lesson, row) for row in range(len(lesson.names))] if number % 5 == 0 else [lesson]
    )
    kinds = rng.choice([*range(taught)] * 3 + [2, 3], (scenes, count))
    kinds = kinds[: 3 if count > 60 else None]
    shown = [camera.photo([*map(grown, row)], "heap", rng, new=True) for row in kinds]
    return sightword.Dataset(lessons), shown


def coil_job(
    data: Path, number: int, scenes: int
) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """Real objects taught from one or two crops, then seen a little turned, among others.

    These are the second fifty of COIL-100, since clutter50 has the first.
    """
    rng = np.random.default_rng([9, number])
    chosen, front = 51 + rng.permutation(50), 5 * int(rng.integers(72))

    def sprite(which: int, turn: int) -> np.ndarray:
        rgb = sightword.read_image(
            data / "coil-100" / f"obj{which:03}" / f"{(front + turn) % 360:03}.jpg"
        )
        solid = cv2.morphologyEx((rgb.max(2) > 48).view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5)))
        outline = max(
            cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0],
            key=cv2.contourArea,
        )
        alpha = cv2.erode(cv2.drawContours(0 * solid, [outline], 0, 255, -1), np.ones((3, 3)))
        return cv2.resize(np.dstack([rgb, alpha]), (SIDE, SIDE))

    taught, ground = chosen[: 1 + number % 4], rng.uniform(60, 240) + rng.normal(0, 10, 3)
    studio, turns = Camera(True, 0.5, 0, ground, False, turns=False), (0, 30)[: 1 + number % 2]
    things = [(f"thing {which}", sprite(which, turn)) for which in taught for turn in turns]
    lessons = [crop(studio.photo([thing], "apart", rng, new=False), 0) for thing in things]
    camera, shown = Camera(False, rng.uniform(0.3, 0.55), 0.35, ground, True, True), []
    for _ in range(scenes):
        present = [*rng.choice(taught, rng.integers(5)), *rng.choice(chosen[len(taught) :], 4)]
        things = [
            (f"thing {w}" * int(w in taught), sprite(w, 5 * int(rng.integers(-6, 7))))
            for w in rng.permutation(present)
        ]
        shelf = rng.random() < 0.3 and [thing for thing in things if thing[0]][:1] * 8
        shown.append(camera.photo(shelf or things, "rows" if shelf else "heap", rng, new=True))
    return sightword.Dataset(lessons), shown


def crop(sample: sightword.Sample, row: int) -> sightword.Sample:
    """One box of a photo, as a portrait."""
    x0, y0, x1, y1 = sample.xyxy[row].clip(0).round().astype(int)
    rgb = sample.read()[y0:y1, x0:x1]
    return sightword.Sample(rgb, sample.names[row], (0, 0, *rgb.shape[1::-1]), portrait=True)
