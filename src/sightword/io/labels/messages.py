"""Keep messages about many files to one line."""

from collections.abc import Sequence


def listing(items: Sequence[object], limit: int = 10) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(map(str, items[:limit]))
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit} more"
