"""The HMAX presets on Caltech-101: 101-way, and each category against the background."""

import time

import common
import hmax_data
import numpy as np

import sightword
from sightword.hmax.confusion import Confusion


def classify(
    hmax: sightword.HMAX,
    features: np.ndarray,
    labels: np.ndarray,
    split: tuple[np.ndarray, np.ndarray],
    seed: int,
) -> Confusion:
    train, test = split
    model = sightword.HMAXClassifier(hmax.preset, random_state=seed)
    model.fit_features(hmax, features[train], labels[train])
    return Confusion(
        labels[test], model.classes_[model.proba_of_features(features[test]).argmax(1)]
    )


def main() -> None:
    parser = common.parser(__doc__, "the folder of categories")
    parser.add_argument("--presets", nargs="+", default=["default", "serre", "paper"])
    parser.add_argument("--train", type=int, default=30, help="training images per category")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    if args.threads:
        sightword.set_threads(args.threads)
    paths, labels = hmax_data.read_caltech(args.data)
    names = sorted(set(labels) - {hmax_data.BACKGROUND})
    many = hmax_data.split(labels, dict.fromkeys(names, args.train), args.seed)
    pairs = [hmax_data.split(labels, {n: 18, hmax_data.BACKGROUND: 50}, args.seed) for n in names]
    # One seed orders every split alike, so these images are in no test set of either task.
    unseen, _ = hmax_data.split(labels, dict.fromkeys(names, min(args.train, 18)), args.seed)

    common.print_heading(
        "preset",
        "101-way, mean over classes",
        "against background, balanced",
        "against background, raw",
        "CPU ms per image",
        "CPU s in all",
    )
    for preset in args.presets:
        began = time.process_time()
        layers = hmax_data.c1_layers(preset, paths)
        hmax = sightword.HMAX(preset, random_state=args.seed).fit([layers[i] for i in unseen])
        features = hmax.transform(layers)
        per_image = 1000 * (time.process_time() - began) / len(paths)
        del layers
        tests = [classify(hmax, features, labels, pair, args.seed) for pair in pairs]
        common.print_row(
            preset,
            classify(hmax, features, labels, many, args.seed).balanced_accuracy,
            np.mean([test.balanced_accuracy for test in tests]),
            np.mean([test.accuracy for test in tests]),
            f"{per_image:.0f}",
            f"{time.process_time() - began:.0f}",
        )


if __name__ == "__main__":
    main()
