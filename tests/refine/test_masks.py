"""The masks of copies that were planted on known pixels."""

from dataclasses import replace

import numpy as np
import pytest
from planting import GROUND, bracket, model_of, packet, planted, polygon, pose_at, posed, view_of
from pycocotools import mask as coco_mask

from sightword import Detections, boxes
from sightword.io.mask_crop import MaskCrop
from sightword.refine.masks import with_masks

SIZE = (320, 240)


def pixels_of(part, pose):
    black = part * np.uint8([0, 0, 0, 1])
    return planted((black, pose))[..., 0] < GROUND[0] / 2


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def masked(model, image, views, poses):
    xyxy = boxes.clipped(posed(model, views, poses).boxes, SIZE)
    found = Detections.of(xyxy, [0.9] * len(views), [model.names[view] for view in views], SIZE)
    corners = boxes.corners(boxes.around(np.zeros(2), model.exemplars.sizes[views]))
    found.outlines[:], found.fits[:] = boxes.carried(corners, np.array(poses)[:, :2]), 0.9
    found.references[:] = list(map(model.lessons.id_of, views))
    return with_masks(found, model, image)


def washer(middle=(0, 0, 0, 0)):
    part = polygon(60)
    part[np.hypot(*(np.indices(part.shape[:2]) - 49.5)) < 25] = middle
    return part


def boxed_view(part):
    """A box teaches no holes."""
    return replace(view_of(part), mask=view_of(polygon(60)).mask)


@pytest.mark.parametrize("part", [bracket, packet])
@pytest.mark.parametrize("x", [150, 30], ids=["whole", "cut"])
def test_a_posed_copy_has_its_own_pixels(part, x):
    pose = pose_at(x, 120, 100, 35)
    found = masked(model_of(view_of(part())), planted((part(), pose)), [0], [pose])
    assert found.masks.shape == (1, 240, 320) and found.masks.dtype == bool
    assert iou(found.masks[0], pixels_of(part(), pose)) > 0.96


def test_a_copy_with_no_pose_is_cut_from_its_box():
    pose = pose_at(150, 120, 100, 125)
    truth = pixels_of(bracket(), pose)
    found = Detections.of(boxes.bounds(np.argwhere(truth)[:, ::-1]), [0.9], ["a"], SIZE)
    found = with_masks(found, model_of(view_of(bracket())), planted((bracket(), pose)))
    assert iou(found.masks[0], truth) > 0.93


def test_a_hole_is_left_out_with_or_without_a_pose():
    pose, model = pose_at(150, 120, 100), model_of(boxed_view(washer()))
    image, box = planted((washer(), pose)), Detections.of([100, 70, 200, 170], [1], ["a"], SIZE)
    for found in masked(model, image, [0], [pose]), with_masks(box, model, image):
        assert iou(found.masks[0], pixels_of(washer(), pose)) > 0.9 and not found.masks[0, 120, 150]


def test_print_in_the_colour_of_the_taught_ground_is_no_hole():
    pose, part = pose_at(150, 120, 100), washer((*GROUND, 255))
    image = planted((part, pose))
    image[~pixels_of(part, pose)] = 200, 60, 30
    assert masked(model_of(boxed_view(part)), image, [0], [pose]).masks[0, 120, 150]


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_the_copy_on_top_gets_the_shared_pixels(order):
    parts, poses = [packet(3), packet(4)], [pose_at(130, 110, 100), pose_at(190, 150, 100, 20)]
    model = model_of(*(view_of(part, number) for number, part in enumerate(parts)))
    image = planted(*zip(parts, poses, strict=True))
    under, top = masked(model, image, order, [poses[i] for i in order])[order].masks
    whole, cover = map(pixels_of, parts, poses)
    assert (whole & cover).sum() > 1000 and not (under & top).any()
    assert iou(top, cover) > 0.95 and iou(under, whole & ~cover) > 0.93


def test_unlikely_and_tiny_candidates_take_nothing_from_a_sure_copy():
    model, image = model_of(view_of(polygon(60))), planted((polygon(60), pose_at(150, 120, 100)))
    xyxy = [[100, 70, 200, 170], [120, 90, 160, 130], [319.5, 239.5, 320, 240], [0, 0, 320, 240]]
    found = Detections.of(xyxy, [0.5, 0.49, 0.1, 0.1], ["a"] * 4, SIZE)
    every = with_masks(found, model, image)
    assert (every.masks[0] == with_masks(found[0], model, image).masks[0]).all()
    assert every.to_dicts()[1]["polygons"] == [] and found.masks is None
    assert with_masks(found[:0], model, image).masks.shape == (0, 240, 320)


def test_polygons_cover_the_mask_s_pieces_and_not_its_holes():
    pixels = np.zeros((30, 50), bool)
    pixels[:20, :30] = pixels[25:, 40:] = True
    pixels[5:10, 5:10] = pixels[12:16, 15:25] = False
    polygons = [piece.ravel().tolist() for piece in MaskCrop(7, 3, pixels).polygons]
    drawn = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(polygons, 40, 60)))
    assert len(polygons) == 2 and (drawn == np.pad(pixels, [(3, 7), (7, 3)])).all()
