"""Tell training, validation and test splits by their names, and choose one."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sightword.errors import DataError

_SUFFIX = r"([-_ ]?(set|data|images|dev))?[-_ ]?\d*"
_NAMES = {
    "test": re.compile(rf"test(ing)?{_SUFFIX}", re.IGNORECASE),
    "val": re.compile(rf"(val(id(ation)?)?|eval){_SUFFIX}", re.IGNORECASE),
    "train": re.compile(rf"train(ing|val)?{_SUFFIX}", re.IGNORECASE),
}
_FILLER = re.compile(r"data(set)?|set|images?|labels?|annotations?|dev|\d*", re.IGNORECASE)


def split_named(name: str) -> str | None:
    """``train``, ``val`` or ``test`` for a name like ``Train``, ``valid`` or ``test2017``."""
    return next((split for split, pattern in _NAMES.items() if pattern.fullmatch(name)), None)


def split_of_folder(relative: Path) -> str | None:
    """The split of ``valid/labels`` or ``obj_train_data``; ``test_tube`` is none."""
    for name in reversed(relative.parts):
        words = [word for word in re.split(r"[\W_]+", name) if not _FILLER.fullmatch(word)]
        if words and (split := split_named(words[-1])):
            return split
    return None


def split_of_file(relative: Path) -> str | None:
    """The split of ``test/labels.json`` or ``instances_val.json``."""
    named = set(map(split_named, re.split(r"[\W_]+", relative.stem)))
    return split_of_folder(relative.parent) or next((s for s in _NAMES if s in named), None)


@dataclass(frozen=True)
class Choice:
    """The split that was asked for or, without one, whether held-out images are preferred."""

    split: str | None = None
    held_out: bool = False

    def among(self, present: Collection[str | None], where: Path) -> tuple[set, list[str]]:
        """The splits to use, where None stands for images in no split, and a notice."""
        named = [split for split in reversed(_NAMES) if split in present]
        if self.split == "all" or (self.split is None and not named):
            return set(present), []
        if self.split is not None:
            wanted = split_named(self.split)
            if wanted not in named:
                has = f"it has {', '.join(named)}" if named else "it is not divided into splits"
                raise DataError(f"{where}: has no split {self.split!r}; {has}")
            return {wanted}, []
        used: set[str | None] = {"train", None} & set(present)
        if self.held_out and named[-1] != "train":
            used = {named[-1]}
        elif not used and where.is_file() and len(named) == 1:
            used = {named[0]}
        elif not used:
            raise DataError(
                f"{where}: has only a test or validation split; to use it, give --split {named[0]}"
            )
        if used == set(present):
            return used, []
        which = next((f"the {split} split" for split in used if split), "the images in no split")
        rest = " or ".join(
            split or "the other images"
            for split in [*named, None]
            if split in present and split not in used
        )
        return used, [f"{where}: read {which}, and not {rest}; --split chooses another"]
