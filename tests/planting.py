"""Drawn parts, planted in pictures at poses that are known exactly."""

from dataclasses import replace

import cv2
import numpy as np

from sightword import boxes
from sightword.demo.objects import generated_object
from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure import Search
from sightword.model import Calibration, Model
from sightword.plan.windows import Tile, Window
from sightword.presets import PRESETS
from sightword.propose.pose.voter import PoseVoter
from sightword.teaching.lessons import Lessons
from sightword.teaching.views import View

GROUND = (205, 200, 190)
_FINER = 4  # shapes are drawn and moved at this many times the size, for smooth edges


def packet(number=3):
    """A printed cut-out."""
    return generated_object(number)


def plate(corners, colour=(40, 70, 140)):
    """A plain cut-out with this outline."""
    points = _FINER * (np.array(corners) - np.min(corners, 0))
    width, height = np.ceil(points.max(0) / _FINER).astype(int)
    mask = np.zeros((_FINER * height, _FINER * width), np.uint8)
    cv2.fillPoly(mask, [points.round().astype(np.int32)], 255)
    mask = cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA)
    return np.dstack([np.full((height, width, 3), colour, np.uint8), mask])


def bracket(colour=(40, 70, 140)):
    """A plain part that no turn leaves the same."""
    return plate([(0, 0), (40, 0), (40, 60), (120, 60), (120, 95), (0, 95)], colour)


def polygon(sides):
    turns = 2 * np.pi * np.arange(sides) / sides
    return plate(50 * np.column_stack([np.cos(turns), np.sin(turns)]))


def pose_at(x, y, side, degrees=0.0):
    """From a view's units to pixels, turned clockwise."""
    cos, sin = side * np.cos(np.radians(degrees)), side * np.sin(np.radians(degrees))
    return np.float32([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])


def planted(*copies, size=(320, 240)):
    """A plain picture with each (cut-out, pose) laid on it in turn."""
    width, height = size
    image = np.full((_FINER * height, _FINER * width, 3), GROUND, np.uint8)
    for rgba, pose in copies:
        own = np.array(rgba.shape[1::-1])
        to_units = np.linalg.inv(pose_at(*(own / 2 - 0.5), np.sqrt(own.prod())))
        matrix = pose_at(-0.5, -0.5, _FINER) @ pose @ to_units
        moved = cv2.warpPerspective(rgba, matrix, image.shape[1::-1])
        rgb = cv2.warpPerspective(rgba, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        np.copyto(image, rgb[..., :3], where=moved[..., 3:] > 127)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def view_of(rgba, number=0):
    """As if cut from a photo of it on the plain ground."""
    height, width = rgba.shape[:2]
    size, mask = (width + 40, height + 40), np.pad(rgba[..., 3], 20)
    pose = pose_at(size[0] / 2, size[1] / 2, np.sqrt(width * height))
    box = np.float32([20, 20, 20 + width, 20 + height])
    return View(number, planted((rgba, pose), size=size), mask, box)


def model_of(*views):
    """A model that has these lessons, and whose voters have learned nothing."""
    preset, count = PRESETS["default"], max(view.number for view in views) + 1
    lessons = Lessons.joined([Lessons.of([view], view.rgb, view.box) for view in views])
    model = Model.empty(preset, preset.settings, pose=PoseVoter((), True))
    model = model.with_lessons(lessons, views)
    return replace(model, names=tuple("abcdef"[:count]), calibration=Calibration.blank(count))


def search_of(model, image):
    return Search(model, Window(image, Tile(1.0, (0, 0, *image.shape[1::-1]))), Packed.of(image))


def posed(model, views, poses, **evidence):
    """Hypotheses that these views lie at these poses."""
    views, poses = np.array(views), np.ascontiguousarray(np.float32(poses)[:, :2])
    found = Hypotheses.of(model.exemplars.objects[views], model.exemplars.boxes(views, poses))
    return replace(found, views=views, poses=poses).with_evidence(**evidence)


def miss(pose, truth):
    """The furthest that a corner of the unit square lies from where it should, in pixels."""
    corners = np.column_stack([boxes.corners(np.array([-0.5, -0.5, 0.5, 0.5])), np.ones(4)])
    a, b = (corners @ np.vstack([p, (0, 0, 1)])[:3].T for p in (pose, truth))
    return np.linalg.norm(a[:, :2] / a[:, 2:] - b[:, :2] / b[:, 2:], axis=1).max()


def photographed(rgba, width, rotation, position, camera):
    """A cut-out of this real width, through a camera's lens as OpenCV models it."""
    pixels = np.indices(camera.image_size, np.float32).T.reshape(-1, 1, 2)
    undistort = cv2.fisheye.undistortPoints if camera.fisheye else cv2.undistortPoints
    rays = undistort(pixels, np.array(camera.matrix), np.array(camera.distortion))
    own = np.array(rgba.shape[1::-1])
    to_face = np.linalg.inv(pose_at(*(own / 2 - 0.5), own[0] / width))
    to_rays = np.column_stack([rotation.as_matrix()[:, :2], position]) @ to_face
    places = cv2.perspectiveTransform(rays, np.linalg.inv(to_rays))
    laid = cv2.remap(rgba, places.reshape(*camera.image_size[::-1], 2), None, cv2.INTER_LINEAR)
    opacity = laid[..., 3:] / 255
    return (opacity * laid[..., :3] + (1 - opacity) * GROUND).astype(np.uint8)
