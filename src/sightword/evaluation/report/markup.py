"""Names and numbers as HTML."""

from html import escape

from sightword.io.text import printable

_LONGEST = 80


def plain(name: str) -> str:
    """Escaped, and cut in the middle if long, since long names tend to differ at their ends."""
    shown = printable(name)
    if len(shown) > _LONGEST:
        shown = f"{shown[: _LONGEST // 2]}…{shown[-_LONGEST // 2 :]}"
    return escape(shown)


def text(name: str) -> str:
    """As `plain`, and isolated, so that a right-to-left name does not reorder its sentence."""
    return f"<bdi>{plain(name)}</bdi>"


def number(value: float | None) -> str:
    if value is None:
        return "&ndash;"
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def note(html: str) -> str:
    return f'<p class="note">{html}</p>'
