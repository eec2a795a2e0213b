"""Learn your own objects from a few photos, and find them in cluttered images."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sightword.errors import SightwordError

if TYPE_CHECKING:
    from sightword.clips.collector import ViewCollector
    from sightword.clips.loading import load_clip
    from sightword.clips.sheet import draw_views
    from sightword.compute.parallel import set_threads
    from sightword.detections import Detections
    from sightword.detector import Detector
    from sightword.evaluation.metrics import evaluate
    from sightword.hmax.classifier import HMAXClassifier
    from sightword.hmax.transformer import HMAX
    from sightword.io.camera import Camera
    from sightword.io.dataset import Dataset, Sample
    from sightword.io.images import read_image
    from sightword.io.labels import load_dataset
    from sightword.video.counting.counter import Counter
    from sightword.video.reader import Video
    from sightword.video.tracking import Tracker
    from sightword.video.writer import VideoWriter

__version__ = "0.3.0"
__all__ = [
    "HMAX",
    "Camera",
    "Counter",
    "Dataset",
    "Detections",
    "Detector",
    "HMAXClassifier",
    "Sample",
    "SightwordError",
    "Tracker",
    "Video",
    "VideoWriter",
    "ViewCollector",
    "draw_views",
    "evaluate",
    "load_clip",
    "load_dataset",
    "read_image",
    "set_threads",
]

# Names load on first use, so that `sightword --help` imports no heavy library.
_HOMES = {
    "Camera": "io.camera",
    "Counter": "video.counting.counter",
    "Dataset": "io.dataset",
    "Detections": "detections",
    "Detector": "detector",
    "HMAX": "hmax.transformer",
    "HMAXClassifier": "hmax.classifier",
    "Sample": "io.dataset",
    "Tracker": "video.tracking",
    "Video": "video.reader",
    "VideoWriter": "video.writer",
    "ViewCollector": "clips.collector",
    "draw_views": "clips.sheet",
    "evaluate": "evaluation.metrics",
    "load_clip": "clips.loading",
    "load_dataset": "io.labels",
    "read_image": "io.images",
    "set_threads": "compute.parallel",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sightword' has no attribute {name!r}")
    return getattr(import_module(f"sightword.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
