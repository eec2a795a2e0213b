"""The Python reference as plain Markdown, from the docstrings."""

import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property

import sightword

# Besides `sightword.__all__`: what its calls return or raise, and what the pages import.
_OTHERS = (
    "teaching.lessons.Lesson",
    "video.frames.VideoFrame",
    "video.counting.events.CountEvent",
    "evaluation.metrics.Evaluation",
    "evaluation.figures.Figures",
    "evaluation.figures.ObjectFigures",
    "io.mask_crop.MaskCrop",
    "settings.Settings",
    "settings.FewShotSettings",
    "settings.HoughSettings",
    "drawing.draw_detections",
    "hmax.pictures.draw_filters",
    "hmax.pictures.draw_layers",
    "hmax.pictures.draw_matches",
    "io.labels.writing.write_coco",
    "io.labels.writing.write_yolo",
)
_WIDTH = 88  # of a signature's lines
_SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^([\w*, ]+?) : ?(.*(?:\n +.*)*)\n?", re.MULTILINE)
_HEAD = """\
# Python reference

Made from the docstrings by `mkdocs build`. Images are uint8 RGB arrays, PIL images or paths. Boxes
are x0, y0, x1, y1 in pixels of the upright image. A `progress` argument is called with a stage's
name, the steps done and the steps in all.
"""


def reference() -> str:
    names = [*sorted(sightword.__all__, key=str.lower), *_OTHERS]
    things = {name: pkgutil.resolve_name(f"sightword.{name}") for name in names}
    rows = ["| In `sightword` | What it is |", "|---|---|"]
    for name, thing in things.items():
        summary = " ".join(_docstring(name, thing).split("\n\n")[0].split())
        first = re.split(r"(?<=\.) (?=[A-Z])", summary)[0].replace("``", "`")
        rows.append(f"| [`{name}`](#{thing.__name__.lower()}) | {first} |")
    parts = [_HEAD.strip(), "\n".join(rows)]
    for name, thing in things.items():
        parts += [f"## {thing.__name__}", _signature(f"sightword.{name}", thing)]
        parts.append(_markdown(_docstring(name, thing)))
        if inspect.isclass(thing):
            parts += _members(thing)
    return "\n\n".join(parts) + "\n"


def _members(owner: type) -> Iterator[str]:
    for name, member in vars(owner).items():
        title = f"{owner.__name__}.{name}"
        if name.startswith("_") or re.fullmatch(
            r"set_\w+_request", name
        ):  # scikit-learn adds those
            continue
        if isinstance(member, property | cached_property):
            yield from (f"### {title}", _markdown(_docstring(title, member)))
        elif inspect.isroutine(member):
            call = getattr(owner, name)
            yield from (f"### {title}", _signature(name, call), _markdown(_docstring(title, call)))


def _docstring(name: str, thing: object) -> str:
    if not thing.__doc__:
        raise SystemExit(f"{name} is public, and has no docstring")
    return inspect.cleandoc(thing.__doc__)


def _signature(name: str, thing: type) -> str:
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return f"```python\nclass {name}(Exception)\n```"
    signature = inspect.signature(thing)
    given = [p for p in signature.parameters.values() if p.name != "self"]
    # Types are left to the text: spelt out, the aliases for images and arrays fill lines.
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in given])
    text = re.sub(r"<function (\w+) at \w+>", r"\1", str(bare))
    text = re.sub(r"<function .*? at \w+>|<factory>", "...", text)
    result = signature.return_annotation
    if not inspect.isclass(thing) and result not in (None, "None", signature.empty):
        spelt = result if isinstance(result, str) else inspect.formatannotation(result)
        text += " -> " + re.sub(r"\b(\w+\.)+", "", spelt)
    return f"```python\n{textwrap.fill(name + text, _WIDTH, subsequent_indent='    ')}\n```"


def _markdown(docstring: str) -> str:
    """Each section's ``name : text`` entries become a list."""
    prose, *sections = _SECTION.split(docstring.replace("``", "`"))
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        prose += f"**{title}**\n\n{_ENTRY.sub(_item, body)}"
    return prose.strip()


def _item(entry: re.Match[str]) -> str:
    names = ", ".join(f"`{name}`" for name in entry[1].split(", "))
    first, *rest = (line.strip() for line in entry[2].splitlines())
    if rest and rest[0][0].isupper() and not first.endswith((".", ",", ":")):
        first += "."  # a type, and then a sentence
    return f"- {names}: {' '.join([first, *rest])}\n"
