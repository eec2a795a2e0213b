"""What the user says about labels that do not speak for themselves."""

from dataclasses import dataclass

from sightword.errors import SettingError

ORIENTATIONS = ("upright", "stored")
BOX_LAYOUTS = ("xyxy", "xywh", "cxcywh")


@dataclass(frozen=True)
class Options:
    """As `load_dataset` describes them. Without ``needs_boxes``, no doubt about a box stops it."""

    skip_missing: bool = False
    orientation: str | None = None
    bbox: str | None = None
    needs_boxes: bool = True

    def __post_init__(self) -> None:
        for name, known in (("orientation", ORIENTATIONS), ("bbox", BOX_LAYOUTS)):
            if (value := getattr(self, name)) not in (None, *known):
                raise SettingError(f"{name} must be {' or '.join(known)}, not {value!r}")
