"""HMAX features as the task of a batch."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from sightword.batches.task import Item
from sightword.hmax.transformer import HMAX


@dataclass
class Describing:
    hmax: HMAX

    def __call__(self, item: Item) -> bytes:
        return self.hmax.c2(item.path).astype("<f4").tobytes()

    @staticmethod
    def decode(result: bytes) -> np.ndarray:
        return np.frombuffer(result, "<f4")

    def fingerprint(self) -> str:
        metadata, arrays = self.hmax.to_model()
        digest = hashlib.sha256(repr(metadata).encode())
        for name, array in sorted(arrays.items()):
            digest.update(name.encode() + array.tobytes())
        return f"hmax {digest.hexdigest()}"

    def __getstate__(self) -> tuple[Any, ...]:
        return self.hmax.to_model()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.hmax = HMAX.from_model(*state)
