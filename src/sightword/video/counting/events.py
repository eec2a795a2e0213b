"""What a counter reports."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class CountEvent:
    """One thing that one copy did.

    Attributes
    ----------
    event : "seen"; "forward" or "back" at a line; "enter" or "leave" at a zone.
    name : the object that the copy was most often taken for.
    track : the copy's id.
    time : that of the frame in which it happened, in seconds.
    line, zone : which one, from 0, or None.
    seconds : how long the copy stayed, on leaving a zone; otherwise None.
    """

    event: str
    name: str
    track: int
    time: float
    line: int | None = None
    zone: int | None = None
    seconds: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """JSON-ready, without the fields that do not apply."""
        return {
            key: round(value, 3) if isinstance(value, float) else value
            for key, value in vars(self).items()
            if value is not None
        }
