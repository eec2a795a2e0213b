"""Typed, range-checked choices. A preset is one instance of these."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Self

from sightword.errors import SettingError


def _ranged(default: Any, low: float, high: float, kind: type = Integral) -> Any:
    """A number, or a tuple or table of numbers, between inclusive bounds."""
    metadata = {"range": (low, high, kind)}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What every preset chooses.

    Attributes
    ----------
    resolution : the longer side, in pixels, that images are searched at. Except in ``paper``,
        small objects get more, and unless this is changed, large ones up to a quarter less.
    """

    resolution: int = _ranged(640, 32, 8192)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some choices replaced. A misspelt name or a bad value is an error."""
        fields = {item.name: item for item in dataclasses.fields(self)}
        values = {}
        for name, value in changes.items():
            if name not in fields:
                raise SettingError(
                    f"this preset has no setting {name!r}; it has {', '.join(sorted(fields))}"
                )
            values[name] = _conformed(name, value, getattr(self, name), fields[name].metadata)
        return dataclasses.replace(self, **values)


@dataclass(frozen=True, kw_only=True)
class HoughSettings(Settings):
    """The first paper's detector.

    Attributes
    ----------
    words : the feature types in use, and the largest size of each one's vocabulary.
    neighbours : how many nearest words fire, by feature type; 1 where not listed.
    spacing : one interest point is kept in each square of this many pixels.
    bin_size, bin_sizes : the side of a Hough bin in pixels, and exceptions by object name.
    scales : each training image is shown at these scales.
    """

    words: Mapping[str, int] = _ranged({"colour": 500, "jets": 4000}, 1, 8000)
    neighbours: Mapping[str, int] = _ranged({"jets": 6}, 1, 16)
    spacing: int = _ranged(9, 3, 64)
    bin_size: int = _ranged(16, 4, 256)
    bin_sizes: Mapping[str, int] = _ranged({}, 4, 256)
    scales: tuple[float, ...] = _ranged((1.0,), 0.1, 4, Real)


@dataclass(frozen=True, kw_only=True)
class FewShotSettings(Settings):
    """Pose votes and region votes, learned from a few views.

    Attributes
    ----------
    colour : whether colour counts. Without it, only shape and print do.
    pretrained : whether a pretrained network is one more feature type.
    effort : multiplies the number of synthetic scenes, and with it the time that training takes.
    """

    colour: bool = True
    pretrained: bool = False
    effort: float = _ranged(1.0, 0.05, 20, Real)


def _conformed(name: str, value: Any, current: Any, metadata: Mapping[str, Any]) -> Any:
    if isinstance(current, Mapping):
        if not isinstance(value, Mapping):
            raise SettingError(f"{name} must map names to numbers, not be {value!r}")
        return {str(key): _number(name, value[key], *metadata["range"]) for key in sorted(value)}
    if isinstance(current, tuple):
        if not isinstance(value, tuple | list) or not value:
            raise SettingError(f"{name} must be a list of numbers, not {value!r}")
        return tuple(_number(name, item, *metadata["range"]) for item in value)
    if isinstance(current, bool):
        if not isinstance(value, bool):
            raise SettingError(f"{name} must be true or false, not {value!r}")
        return value
    return _number(name, value, *metadata["range"])


def _number(name: str, value: Any, low: float, high: float, kind: type) -> float:
    number: Any = value
    if isinstance(value, bool) or not isinstance(value, kind) or not low <= number <= high:
        what = "a whole number" if kind is Integral else "a number"
        raise SettingError(f"{name} must be {what} from {low} to {high}, not {value!r}")
    return int(number) if kind is Integral else float(number)
