"""The error of the reported angle, on generated packages pasted at known turns."""

import argparse
import tempfile
from pathlib import Path

import common
import numpy as np

import sightword
from sightword import boxes
from sightword.demo.objects import generated_object
from sightword.demo.scenes import compose_scene
from sightword.io.images import write_image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--objects", type=int, default=10)
    parser.add_argument("--scenes", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    objects = {f"package {i}": generated_object(i) for i in range(args.objects)}
    with tempfile.TemporaryDirectory() as folder:
        for name, rgba in objects.items():
            write_image(Path(folder, f"{name}.png"), rgba)
        detector = sightword.Detector(args.preset, args.seed).fit(sightword.load_dataset(folder))

    rng, errors = np.random.default_rng(args.seed), []
    for _ in range(args.scenes):
        scene = compose_scene(objects, rng.choice(list(objects), 4).tolist(), rng)
        found = detector.detect(scene.image)
        for name, box, angle in zip(scene.names, scene.xyxy, scene.angles, strict=True):
            own = found[found.names == name]
            shared = boxes.iou(box[None], own.xyxy)[0]
            reported = own.angles[shared.argmax()] if shared.max(initial=0) > 0.5 else np.nan
            errors.append(abs((reported - angle + 180) % 360 - 180))
    # A copy that was missed, or has no angle, counts as the worst error, not as none.
    degrees = np.percentile(np.nan_to_num(errors, nan=180), [50, 90])
    common.print_heading("copies", "found with an angle", "median error", "90th percentile")
    share = f"{np.isfinite(errors).mean():.1%}"
    common.print_row(len(errors), share, *(f"{value:.2f} degrees" for value in degrees))


if __name__ == "__main__":
    main()
