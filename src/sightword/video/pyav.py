"""The arguments that differ between the releases of PyAV that pip may choose.

Python 3.11 gets none after 18, and Apple processors on macOS 13 get none after 15.
"""

from typing import Any

import av

_MAJOR = int(av.__version__.partition(".")[0])

ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if _MAJOR < 19 else {}
"""For `av.open`: a title that is not UTF-8 is no error."""

ONE_THREAD: dict[str, Any] = {"threads": 1} if _MAJOR >= 17 else {}
"""For `reformat`: start no pool of threads."""
