"""The overlap of masks with labelled polygons, and the error of 3-D poses on rendered views."""

import time
from collections.abc import Iterator
from pathlib import Path

import common
import cv2
import numpy as np
from pycocotools import mask as coco_mask
from scipy.spatial.transform import Rotation

import sightword
from sightword import boxes
from sightword.demo.objects import generated_object
from sightword.demo.scenes import compose_scene

CAMERA = sightword.Camera(
    [[800, 0, 322], [0, 800, 236], [0, 0, 1]], [-0.25, 0.08, 0.001, -0.001, 0], (640, 480)
)
WIDTH = 0.12  # of every face, in metres
TILTS = (0, 10), (10, 20), (20, 30), (30, 40), (40, 50)
FINER = 2  # views are rendered at this many times their size, for smooth edges


def mask_overlaps(found: sightword.Detections, sample: sightword.Sample) -> Iterator[float]:
    """The mask IoU of each detection that has a label's name, and half its box."""
    shared = boxes.iou(found.xyxy, sample.xyxy) * (found.names[:, None] == np.array(sample.names))
    for mask, row in zip(found.masks, shared, strict=True):
        if row.max(initial=0) >= 0.5:
            label = row.argmax()
            shared[:, label] = 0
            pieces = [piece.ravel().tolist() for piece in sample.polygons[label]]
            truth = coco_mask.merge(coco_mask.frPyObjects(pieces, *mask.shape))
            yield coco_mask.iou([coco_mask.encode(np.asfortranarray(mask))], [truth], [0])[0, 0]


def measure_masks(detector: sightword.Detector, labels: Path) -> None:
    overlaps, copies, seconds = [], 0, 0.0
    data = sightword.load_dataset(labels)
    detector.detect(data[0].path, masks=True)  # so that loading is not timed
    for sample in data:
        image, began = sample.read(), time.process_time()
        detector.detect(image)
        between = time.process_time()
        found = detector.detect(image, masks=True)
        seconds += time.process_time() - between - (between - began)
        copies += len(found)
        overlaps += mask_overlaps(found, sample)
    common.print_heading("right detections", "mean mask IoU", "median", "CPU ms a mask")
    cost = round(1000 * seconds / copies)
    common.print_row(len(overlaps), np.mean(overlaps), np.median(overlaps), cost)


def pixel_rays() -> np.ndarray:
    """By OpenCV alone, so that the truth does not lean on the code that is measured."""
    width, height = CAMERA.image_size
    pixels = (np.indices((FINER * height, FINER * width))[::-1].reshape(2, -1).T + 0.5) / FINER
    lens = np.array(CAMERA.matrix), np.array(CAMERA.distortion)
    exactly = cv2.TERM_CRITERIA_COUNT, 20, 0
    ideal = cv2.undistortImagePoints(pixels[:, None] - 0.5, *lens, None, exactly)
    rays = cv2.perspectiveTransform(ideal, np.linalg.inv(lens[0]))
    return rays.reshape(FINER * height, FINER * width, 2).astype(np.float32)


def rendered(
    face: np.ndarray, rotation: Rotation, position: np.ndarray, rays: np.ndarray, rng
) -> np.ndarray:
    """An RGBA face before clutter, through the lens, with blur and noise."""
    height, width = face.shape[:2]
    pitch = WIDTH / width
    to_face = [[pitch, 0, pitch * (1 - width) / 2], [0, pitch, pitch * (1 - height) / 2], [0, 0, 1]]
    to_rays = np.column_stack([rotation.as_matrix()[:, :2], position]) @ to_face
    places = cv2.perspectiveTransform(rays, np.linalg.inv(to_rays))
    opacity = face[..., 3:] / np.float32(255)
    layer = cv2.remap(np.dstack([face[..., :3] * opacity, opacity]), places, None, cv2.INTER_LINEAR)
    layer = cv2.resize(layer, CAMERA.image_size, interpolation=cv2.INTER_AREA)
    ground = compose_scene({}, [], rng, size=CAMERA.image_size).image
    image = cv2.GaussianBlur(layer[..., :3] + (1 - layer[..., 3:]) * ground, (0, 0), 0.6)
    return (rng.uniform(0.8, 1.1) * image + rng.normal(0, 3, image.shape)).clip(0, 255).astype("u1")


def printed_faces() -> dict[str, np.ndarray]:
    """RGBA pictures, each cut to its box."""
    faces = {}
    for number in range(3):
        face = generated_object(number)
        x, y, width, height = cv2.boundingRect((face[..., 3] > 127).astype(np.uint8))
        faces[f"package {number}"] = face[y : y + height, x : x + width]
    return faces


def taught(faces: dict[str, np.ndarray], seed: int) -> sightword.Detector:
    samples = [
        sightword.Sample(face, [name], [[0, 0, *face.shape[1::-1]]]) for name, face in faces.items()
    ]
    return sightword.Detector(seed=seed).fit(sightword.Dataset(samples))


def measure_poses(detector: sightword.Detector, views: int, seed: int) -> None:
    rng, rays, faces = np.random.default_rng(seed), pixel_rays(), printed_faces()
    columns = "views", "with a pose", "position, % of distance", "rotation, degrees"
    common.print_heading("tilt", *columns, "90% within, degrees", "ambiguous")
    every = []
    for tilts in TILTS:
        errors = []
        for name in rng.choice(list(faces), views).tolist():
            about, spin = rng.uniform(0, 2 * np.pi, 2)
            tilt = np.radians(rng.uniform(*tilts)) * np.array([np.cos(about), np.sin(about), 0])
            rotation = Rotation.from_rotvec(tilt) * Rotation.from_rotvec([0, 0, spin])
            position = rng.uniform(0.45, 0.7) * np.array([*rng.uniform(-1, 1, 2) * (0.2, 0.1), 1])
            image = rendered(faces[name], rotation, position, rays, rng)
            found = detector.detect(image, camera=CAMERA, sizes={name: WIDTH})
            errors.append(pose_errors(found, rotation, position))
        print_errors("{} to {}".format(*tilts), errors)
        every += errors
    print_errors("all", every)


def pose_errors(found: sightword.Detections, rotation: Rotation, position: np.ndarray) -> tuple:
    """A copy that was missed, or has no pose, counts as the worst error, not as none."""
    found = found[np.isfinite(found.positions[:, 0])]
    if not len(found):
        return 100, 180, False
    shift = np.linalg.norm(found.positions[0] - position) / np.linalg.norm(position)
    turn = (Rotation.from_quat(found.rotations[0]) * rotation.inv()).magnitude()
    return 100 * shift, np.degrees(turn), found.ambiguous[0]


def print_errors(title: str, errors: list[tuple]) -> None:
    shifts, turns, ties = np.array(errors, float).T
    figures = np.median(shifts), np.median(turns), np.percentile(turns, 90)
    common.print_row(title, len(errors), (shifts < 100).sum(), *figures, int(ties.sum()))


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--views", type=int, default=20, help="for each band of tilts")
    args = parser.parse_args()
    shapes = args.data / "scenes" / "shapes"
    detector = sightword.Detector(seed=args.seed).fit(sightword.load_dataset(shapes / "few5.json"))
    measure_masks(detector, shapes / "test.json")
    measure_poses(taught(printed_faces(), args.seed), args.views, args.seed)


if __name__ == "__main__":
    main()
