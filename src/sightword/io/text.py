"""Names from files: one spelling for each, and safe to show."""

import unicodedata

_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def plain_name(name: str) -> str:
    """A name as it would be typed: macOS decomposes accents, and pasting brings odd spaces."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").replace("\0", "").strip()


def printable(text: str) -> str:
    """Spell out, as ``\\x1b``, the characters that would steer a terminal or break a line."""
    if text.isprintable():
        return text
    return "".join(
        character.encode("unicode_escape").decode()
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in _REORDERING
        else character
        for character in text
    )


def spreadsheet_text(text: str) -> str:
    """As `printable`, with an apostrophe before what a spreadsheet would run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
