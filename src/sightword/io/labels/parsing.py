"""Parse text, JSON, YAML, XML and the values in them, with errors that say where."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from sightword.errors import DataError
from sightword.io.text import plain_name

MAX_LABEL_BYTES = 2**30
MAX_YAML_BYTES = 2**22
MAX_XML_DEPTH = 100
_MAX_COORDINATE = 1e9
_LINE = " line"  # no attribute of a file can have this name


def check_size(path: Path, limit: int = MAX_LABEL_BYTES) -> None:
    if path.stat().st_size > limit:
        raise DataError(f"{path}: over the limit of {limit >> 20} MiB for such a file")


def read_text(path: Path) -> str:
    check_size(path)
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"{path}: line {line}: not UTF-8 text; save it so") from error
    if "\0" in text:
        raise DataError(f"{path}: not UTF-8 text; save it so")
    return text


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise DataError(f"{path}: not valid JSON at {where}: {error.msg}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text at byte {error.start}; save it so") from error
    except (RecursionError, ValueError) as error:
        raise DataError(f"{path}: the JSON is nested too deeply, or has a huge number") from error


def read_yaml(path: Path) -> dict[str, Any]:
    check_size(path, MAX_YAML_BYTES)
    document = parse_yaml(path, path.read_bytes())
    if not isinstance(document, dict):
        raise DataError(f"{path}: expected YAML keys such as names and train")
    return document


def parse_yaml(path: Path, content: str | bytes) -> Any:
    """The first document. Values stay text, so that objects may be named ``no`` or ``007``."""
    import yaml

    try:
        return next(yaml.load_all(content, yaml.BaseLoader), None)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise DataError(f"{path}: not valid YAML at line {line}: {error.problem}") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise DataError(f"{path}: not valid YAML in UTF-8; save it so") from error
    except RecursionError as error:
        raise DataError(f"{path}: the YAML is nested too deeply") from error


def read_xml(path: Path) -> Element:
    """The root element. Entities are refused, and `line_of` knows each element's line."""
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_XML_DEPTH:
            raise ValueError(f"nested over {MAX_XML_DEPTH} deep")
        builder.start(tag, attributes | {_LINE: str(parser.CurrentLineNumber)})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse(*_: object) -> None:
        raise ValueError("XML entities are not expanded; write their text out")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(path.read_bytes(), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise DataError(f"{path}: not valid XML in UTF-8 at line {error.lineno}: {cause}") from None
    except (ValueError, LookupError) as error:
        raise DataError(f"{path}: line {parser.CurrentLineNumber}: {error}") from error
    return builder.close()


def line_of(element: Element) -> str:
    return f"line {element.attrib[_LINE]}"


@contextmanager
def reading(path: Path, where: str) -> Iterator[None]:
    """Name the file and the place in any error that a wrong value causes."""
    try:
        yield
    except KeyError as error:
        raise DataError(f"{path}: {where}: {error} is missing") from error
    except (TypeError, AttributeError, IndexError) as error:
        raise DataError(f"{path}: {where}: a value is of the wrong kind ({error})") from error
    except (ValueError, OverflowError) as error:
        raise DataError(f"{path}: {where}: {error}") from error


def numbers(values: Any, what: str) -> np.ndarray:
    try:
        array = np.array(values, np.float64)
        if (np.abs(array) < _MAX_COORDINATE).all():
            return array
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{what} must be numbers, not {values!r:.60}")


def points(values: Any) -> np.ndarray:
    array = numbers(values, "points")
    if array.size % 2 or not array.size or (array.ndim > 1 and array.shape[1:] != (2,)):
        raise ValueError("points must be pairs of x and y, not an odd number or none")
    return array.reshape(-1, 2)


def stated_size(width: Any, height: Any) -> tuple[float, float] | None:
    """Tools write 0 or nothing where they do not know."""
    x, y = map(float, numbers([width or 0, height or 0], "the size").reshape(2))
    return (x, y) if x > 0 and y > 0 else None


def object_name(value: Any) -> str:
    if not isinstance(value, str | int):
        raise ValueError(f"{value!r:.60} is not a name")
    return plain_name(str(value))


def file_name(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{value!r:.60} is not a file name")
    return value.strip()


def flag(value: Any, what: str) -> bool:
    text = str(value or 0).strip().lower()
    if text in ("1", "1.0", "true", "yes"):
        return True
    if text in ("0", "0.0", "-1", "false", "no", "", "unspecified"):
        return False
    raise ValueError(f"{what} must be 0 or 1, not {value!r:.60}")
