"""Print and colour as evidence: does the image, warped back by a pose, look like the view?"""

from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.compute.jit import borrowing
from sightword.compute.parallel import each, shares
from sightword.compute.scratch import flat, scratch
from sightword.compute.simd import (
    add,
    load,
    load_halves,
    multiply_add,
    repeat,
    store,
    subtract,
    times,
    total,
)
from sightword.features.packed import Packed, grey_of, level_for, read_colours
from sightword.hypotheses import BLOCKS, Hypotheses
from sightword.measure.search import Search
from sightword.teaching.exemplars import SIDE, Exemplars, samples_across
from sightword.teaching.grain import grain

# Each column, and its value for a hypothesis that has no pose.
_UNMEASURED = {
    "correlation": 0,  # of the blocks, each at its best small shift
    "agreeing": 0,  # the share of blocks that correlate
    "inside": 1,  # the share that is in the image
    "grain": 0,  # of its inside
    "likeness": 0,  # the correlation of the whole, in colour and with no shifts
    "residual": 2,  # what exposure leaves unexplained, against the view's own contrast
    "worst_block": 3,  # the same for the worst block, where a small mark shows
    "hue_gap": 1,  # between the mean colours
}
_BLOCK = SIDE // BLOCKS  # two of its rows fill the sixteen lanes
_SLACK = 2  # a block may shift this far, since packets bend and boxes have depth
_N_BLOCKS = BLOCKS**2
_GREY, _OPACITY = 3, 4  # the planes after red, green and blue
_PADDED = SIDE + 2 * _SLACK
_VS, _US = np.array(np.indices((_PADDED, _PADDED)).reshape(2, -1) + 0.5 - _PADDED / 2, np.float32)
_GRAIN = 12.0  # grey levels of contrast that noise and misalignment give anyway
_PRINT_COUNTS = (0.02, 0.15), (0.2, 1)  # by how inked a view is; faint marks are grain or glints
_HIDDEN = 0.15  # how far a block that looks wrong still counts as explained


def measure_verification(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the columns of `_UNMEASURED`, its object's traits, how ``inked`` its view is, and how
    much ``busier`` its inside is than any of its object's views."""
    found = verified(found, search.pixels, search.model.exemplars)
    inked = search.model.exemplars.inked[found.views] * (found.views >= 0)
    return found.with_evidence(
        **search.model.traits[found.objects].columns(),
        busier=(found.column("grain") - search.model.grains[found.objects]) * (found.views >= 0),
        inked=inked,
        other_print=found.column("other_print") * np.interp(inked, *_PRINT_COUNTS),
    )


def verified(found: Hypotheses, image: Packed, exemplars: Exemplars) -> Hypotheses:
    """Also sets which blocks each hypothesis has ``explained``."""
    evidence = np.tile(np.array(list(_UNMEASURED.values()), np.float32), (len(found), 1))
    rows, explained = np.flatnonzero(found.views >= 0), found.explained.copy()
    steps = found.poses.copy()
    steps[rows, :, :2] *= exemplars.sizes[found.views[rows], None] / SIDE
    tables = steps, found.views, exemplars.templates, evidence, explained
    each(lambda part: _verify(image, rows[part], *tables), shares(len(rows), 48))
    columns = dict(zip(_UNMEASURED, evidence.T, strict=True))
    return replace(found, explained=explained).with_evidence(**columns)


def as_seen(image: Packed, box: np.ndarray) -> np.ndarray:
    """The RGB template that verification would read from an upright box."""
    step = np.column_stack([np.diag(boxes.sizes(box) / SIDE), boxes.centres(box)])
    seen = np.empty((4, _PADDED**2), np.float32)
    _warp_back(image, step.astype(np.float32), seen, np.empty(_PADDED**2, bool))
    rgb = seen[:3].T.reshape(_PADDED, _PADDED, 3)
    return rgb[_SLACK:-_SLACK, _SLACK:-_SLACK].round().astype(np.uint8)


@borrowing
def _verify(
    image: Packed,
    rows: np.ndarray,
    steps: np.ndarray,
    views: np.ndarray,
    templates: np.ndarray,
    evidence: np.ndarray,
    explained: np.ndarray,
) -> None:
    seen, inside = scratch((4, _PADDED**2), np.float32), scratch(_PADDED**2, np.bool_)
    taught, block = scratch((5, SIDE**2), np.float32), scratch((2, _BLOCK**2), np.float32)
    means = scratch((_N_BLOCKS, 2, 3), np.float32)  # of the template and of the image
    moments = scratch((_N_BLOCKS, 4), np.float32)  # area; sums of taught^2, product and seen^2
    for row in rows:
        _warp_back(image, steps[row], seen, inside)
        _as_planes(flat(templates[views[row]]), taught)
        out, agreements = evidence[row], flat(explained[row])
        every, shown, good, correlation = 1e-6, 1e-6, 0.0, 0.0
        means[:], moments[:], agreements[:] = 0, 0, 0
        for number in range(_N_BLOCKS):
            top, left = number // BLOCKS * _BLOCK, number % BLOCKS * _BLOCK
            own, at = top * SIDE + left, (top + _SLACK) * _PADDED + left + _SLACK
            area, energy = _cut_block(taught, own, block)
            if area < 16:
                continue
            weight = area * (energy + area) / (energy + 100 * area)  # flat blocks prove little
            every += weight
            if not inside[at + _BLOCK // 2 * (_PADDED + 1)]:
                continue
            best = _best_correlation(seen, _GREY * _PADDED**2 + at, block, area, energy)
            agreements[number] = min(max((best - 0.6) / 0.25, 0), 1)
            shown, correlation = shown + weight, correlation + weight * best**3
            good += weight * agreements[number]
            _block_moments(taught, own, seen, at, block, means[number], moments[number])
        out[0], out[1], out[2] = correlation / shown, good / shown, shown / every
        out[3] = grain(seen[_GREY, _SLACK * (_PADDED + 1) :], _PADDED, taught[_OPACITY])
        _compare_whole(means, moments, agreements, out[4:])


@borrowing
def _warp_back(image: Packed, step: np.ndarray, seen: np.ndarray, inside: np.ndarray) -> None:
    """Red, green, blue and grey planes under a template."""
    (xx, xy, x0), (yx, yy, y0) = step[0], step[1]
    across, down = np.hypot(xx, yx), np.hypot(xy, yy)
    count = max(samples_across(across, down), samples_across(down, across))
    dx, dy = (xx, yx) if across > down else (xy, yy)
    level = level_for(image.levels, np.sqrt(abs(xx * yy - xy * yx) / count))
    width, height = np.float32(image.levels[0, 1]), np.float32(image.levels[0, 2])
    xs, ys = scratch(len(_US), np.float32), scratch(len(_US), np.float32)
    more = scratch((3, len(_US)), np.float32)
    for sample in range(count):
        along, share = np.float32((sample + 0.5) / count - 0.5), np.float32(1 / (sample + 1))
        x, y = x0 + along * dx, y0 + along * dy
        for i in range(len(xs)):
            xs[i], ys[i] = xx * _US[i] + xy * _VS[i] + x, yx * _US[i] + yy * _VS[i] + y
        read_colours(image.values, level, xs, ys, more if sample else seen)
        for k in range(3 if sample else 0):
            for i in range(len(xs)):
                seen[k, i] += share * (more[k, i] - seen[k, i])
    for i in range(len(xs)):
        inside[i] = (xs[i] > 0) & (xs[i] < width) & (ys[i] > 0) & (ys[i] < height)
        seen[_GREY, i] = grey_of(seen[0, i], seen[1, i], seen[2, i])


@borrowing
def _as_planes(rgba: np.ndarray, out: np.ndarray) -> None:
    """Red, green, blue, grey and opacity."""
    for i in range(SIDE**2):
        red, green = np.float32(rgba[4 * i]), np.float32(rgba[4 * i + 1])
        blue, alpha = np.float32(rgba[4 * i + 2]), np.float32(rgba[4 * i + 3])
        solid = alpha * np.float32(1 / 255)  # cubed, since the rim holds some background
        out[0, i], out[1, i], out[2, i] = red, green, blue
        out[_GREY, i], out[_OPACITY, i] = grey_of(red, green, blue), solid * solid * solid


@borrowing
def _cut_block(taught: np.ndarray, at: int, block: np.ndarray) -> tuple[np.float32, np.float32]:
    """Write a block's opacity, then its centred grey times that. Returns their area and energy."""
    areas = energies = repeat(np.float32(0))
    for y in range(0, _BLOCK, 2):
        solid = load_halves(taught, _OPACITY * SIDE**2 + at + y * SIDE, SIDE)
        store(block, y * _BLOCK, solid)
        areas = add(areas, solid)
    area, at = total(areas), at + _GREY * SIDE**2
    mean = repeat(_covered(taught, at, SIDE, block) / max(area, np.float32(1)))
    for y in range(0, _BLOCK, 2):
        centred = subtract(load_halves(taught, at + y * SIDE, SIDE), mean)
        pattern = times(centred, load(block, y * _BLOCK))
        store(block, (_BLOCK + y) * _BLOCK, pattern)
        energies = multiply_add(pattern, centred, energies)
    return area, total(energies)


@borrowing
def _covered(planes: np.ndarray, at: int, stride: int, block: np.ndarray) -> np.float32:
    """The sum of a block of values, weighted by the template's opacity."""
    sums = repeat(np.float32(0))
    for y in range(0, _BLOCK, 2):
        values = load_halves(planes, at + y * stride, stride)
        sums = multiply_add(values, load(block, y * _BLOCK), sums)
    return total(sums)


@borrowing
def _best_correlation(
    seen: np.ndarray, at: int, block: np.ndarray, area: np.float32, energy: np.float32
) -> float:
    """Climb from no shift to the nearest best one."""
    best = np.float32(-1)
    for _ in range(_SLACK):
        start = at
        for shift in range(9):
            here = start + (shift // 3 - 1) * _PADDED + shift % 3 - 1
            sums = squares = products = repeat(np.float32(0))
            for y in range(0, _BLOCK, 2):
                values = load_halves(seen, here + y * _PADDED, _PADDED)
                covered = times(values, load(block, y * _BLOCK))
                sums, squares = add(sums, covered), multiply_add(covered, values, squares)
                products = multiply_add(values, load(block, (_BLOCK + y) * _BLOCK), products)
            spread = abs(total(squares) - total(sums) ** 2 / area) + np.float32(4) * area
            correlation = total(products) / np.sqrt(spread * (energy + np.float32(1e-3)))
            if correlation > best:
                best, at = correlation, here
        if at == start:
            break
    return max(float(best), 0.0)


@borrowing
def _block_moments(
    taught: np.ndarray,
    own: int,
    seen: np.ndarray,
    at: int,
    block: np.ndarray,
    means: np.ndarray,
    moments: np.ndarray,
) -> None:
    areas = own_squares = products = squares = repeat(np.float32(0))
    for y in range(0, _BLOCK, 2):
        areas = add(areas, load(block, y * _BLOCK))
    area = total(areas)
    for k in range(3):
        own_sums = sums = repeat(np.float32(0))
        for y in range(0, _BLOCK, 2):
            a = load_halves(taught, k * SIDE**2 + own + y * SIDE, SIDE)
            b = load_halves(seen, k * _PADDED**2 + at + y * _PADDED, _PADDED)
            solid_a, solid_b = times(a, load(block, y * _BLOCK)), times(b, load(block, y * _BLOCK))
            own_sums, sums = add(own_sums, solid_a), add(sums, solid_b)
            own_squares = multiply_add(solid_a, a, own_squares)
            products, squares = (
                multiply_add(solid_a, b, products),
                multiply_add(solid_b, b, squares),
            )
        means[0, k], means[1, k] = total(own_sums) / area, total(sums) / area
    moments[0], moments[1] = area, total(own_squares)
    moments[2], moments[3] = total(products), total(squares)


@borrowing
def _compare_whole(
    means: np.ndarray, moments: np.ndarray, explained: np.ndarray, out: np.ndarray
) -> None:
    """Write the last four columns. ``explained`` comes as the blocks' agreement, and is raised for
    those that are flat but have the right colour."""
    area = own_squares = products = squares = 0.0
    for number in range(_N_BLOCKS):
        area, own_squares = area + moments[number, 0], own_squares + moments[number, 1]
        products, squares = products + moments[number, 2], squares + moments[number, 3]
    if not area:
        explained[:] = _HIDDEN
        return
    own, seen = scratch(3, np.float64), scratch(3, np.float64)
    own[:], seen[:] = 0, 0
    for number in range(_N_BLOCKS):
        for k in range(3):
            own[k] += moments[number, 0] * means[number, 0, k] / area
            seen[k] += moments[number, 0] * means[number, 1, k] / area
    own_spread = max(own_squares / area - _dot(own, own), 0) / 3
    spread = max(squares / area - _dot(seen, seen), 0) / 3
    shared = (products / area - _dot(own, seen)) / 3
    out[0] = shared / np.sqrt((own_spread + 4) * (spread + 4))
    exposure = (seen[0] + seen[1] + seen[2] + 30) / (own[0] + own[1] + own[2] + 30)
    gain = min(max(np.sqrt((spread + 4) / (own_spread + 4)), 0.7 * exposure), 1.3 * exposure)
    unit = gain * gain * own_spread + _GRAIN**2
    mean = worst = 0.0
    for number in range(_N_BLOCKS):
        size, own_squares, products, squares = moments[number]
        error = (squares - 2 * gain * products + gain * gain * own_squares) / max(size, 1)
        for k in range(3):
            offset = seen[k] - gain * own[k]
            error -= offset * (2 * (means[number, 1, k] - gain * means[number, 0, k]) - offset)
        error = np.sqrt(max(error, 0) / 3 / unit) if size else np.inf
        explained[number] = max(explained[number], min(2 - 2.5 * error, 1), _HIDDEN)
        if size:
            mean, worst = mean + size * error / area, max(worst, error * np.sqrt(size) / _BLOCK)
    out[1], out[2] = min(mean, 2), min(worst, 3)
    out[3] = _hue_gap(own, seen)


@borrowing
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@borrowing
def _hue_gap(first: np.ndarray, second: np.ndarray) -> float:
    """The distance between two colours in the opponent plane, whatever their brightness."""
    (r0, g0, b0), (r1, g1, b1) = first, second
    own, other = 1 / (max(r0, g0, b0) + 20), 1 / (max(r1, g1, b1) + 20)
    red, green, blue = r0 * own - r1 * other, g0 * own - g1 * other, b0 * own - b1 * other
    return np.sqrt((red - 0.5 * (green + blue)) ** 2 + 0.75 * (green - blue) ** 2)
