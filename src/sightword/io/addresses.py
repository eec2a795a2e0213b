"""Recognise cameras and stream addresses, and name them without their secrets."""

import os
import re

STREAM_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "srt", "tcp", "udp", "rtp")

_ADDRESS = re.compile(r"\s*([a-z][a-z0-9+.-]+)://(.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"(?:[^/?#]*@)?((?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d{1,5})?)(?:[/?#][^@]*)?")


def is_address(text: str) -> bool:
    return _ADDRESS.match(text) is not None


def camera_number(text: str) -> int | None:
    """The camera that ``0`` or ``/dev/video0`` names. A file or folder called ``0`` comes first."""
    match = re.fullmatch(r"(/dev/video)?([0-9]{1,4})", text)
    return int(match[2]) if match and (match[1] or not os.path.lexists(text)) else None


def public_name(text: str) -> str:
    """An address as only its scheme, host and port. Any other text is unchanged.

    The path goes too, since cameras and streaming services put keys there. Where an unescaped
    character leaves doubt about which part is the host, that goes as well.
    """
    address = _ADDRESS.match(text)
    if not address:
        return text
    host = _HOST.fullmatch(address[2])
    return f"{address[1].lower()}://{host[1] if host else '...'}"
