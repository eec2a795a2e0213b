"""The second paper's figure 6: C2 against SIFT as the number of features grows."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import hmax_data
import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import sightword
from papers.caltech import Caltech
from papers.output import Output
from sightword.compute.parallel import stream
from sightword.propose.vocabulary import Vocabulary

CATEGORIES = "cougar_face", "stop_sign", "ketch", "cup", "Motorbikes"
_COUNTS = 5, 10, 20, 30, 60, 100, 200, 400
_TRAINING = 18  # 40% of 45, the paper's largest share
_HEIGHT = 200


def against_sift(data: Caltech, output: Output) -> None:
    chosen = np.flatnonzero(np.isin(data.labels, CATEGORIES))
    paths, labels = [data.paths[i] for i in chosen], data.labels[chosen]
    if missing := set(CATEGORIES) - set(labels):
        raise sightword.DataError(f"the data has no category {min(missing)}")
    layers, descriptors = hmax_data.c1_layers("paper", paths), list(stream(_sift, paths))
    rates = defaultdict(list)
    for seed in range(data.seed, data.seed + data.splits):
        train, test = hmax_data.split(labels, dict.fromkeys(CATEGORIES, _TRAINING), seed)
        for count in _COUNTS:
            hmax = sightword.HMAX("paper", count, random_state=seed).fit([layers[i] for i in train])
            c2 = hmax.transform(layers)
            network = sightword.HMAXClassifier("paper", random_state=seed)
            network.fit_features(hmax, c2[train], labels[train])
            named = {"C2, network": network.classes_[network.proba_of_features(c2[test]).argmax(1)]}
            for name, features in [("C2", c2), *_sift_features(descriptors, train, count, seed)]:
                svm = make_pipeline(StandardScaler(), SVC(C=10))
                named[f"{name}, SVM"] = svm.fit(features[train], labels[train]).predict(
                    features[test]
                )
            for method, answers in named.items():
                rates[method].append(balanced_accuracy_score(labels[test], answers))

    tables = {method: np.reshape(values, (data.splits, -1)) for method, values in rates.items()}
    rows = [(method, *table.mean(0)) for method, table in tables.items()]
    output.table("sift", ["features", *map(str, _COUNTS)], rows)
    with output.plot("sift") as axes:
        for method, table in tables.items():
            axes.plot(_COUNTS, table.mean(0), "o-", label=method)
            axes.fill_between(_COUNTS, table.min(0), table.max(0), alpha=0.12)
        axes.set(xscale="log", xlabel="features", ylabel="mean of the five rates", ylim=(0.2, 1))
        axes.set_xticks(_COUNTS, _COUNTS)
        axes.minorticks_off()
        axes.legend(loc="lower right")


def _sift(path: Path) -> np.ndarray:
    """Unit descriptors, from the picture at the size that the paper's model sees."""
    grey = cv2.cvtColor(sightword.read_image(path), cv2.COLOR_RGB2GRAY)
    zoom = _HEIGHT / len(grey)
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    found = cv2.SIFT.create().detectAndCompute(grey, None)[1]
    if found is None:
        return np.zeros((1, 128), np.float32)
    return found / np.linalg.norm(found, axis=1, keepdims=True)


def _sift_features(
    descriptors: list[np.ndarray], train: np.ndarray, count: int, seed: int
) -> Iterator[tuple[str, np.ndarray]]:
    """The paper does not say how descriptors become one vector, so both usual ways are tried."""
    pool = np.random.default_rng(seed).permutation(np.concatenate([descriptors[i] for i in train]))
    yield "SIFT best matches", np.stack([(own @ pool[:count].T).max(0) for own in descriptors])
    words = Vocabulary.refined(pool[:count], pool, spherical=True)
    bags = [np.bincount(words.nearest(own)[:, 0], None, count) / len(own) for own in descriptors]
    yield "SIFT bag of words", np.sqrt(bags)
