"""Errors that a user can cause. Each message is one line naming the file and the cause."""

import re


class SightwordError(Exception):
    """Base of every error that a user can cause."""


class ImageError(SightwordError):
    """An image is missing, unreadable or of a kind that cannot be used."""


class DataError(SightwordError):
    """Labels are missing, malformed or not enough to learn from."""


class ModelError(SightwordError):
    """A model is missing, damaged, foreign or not yet trained."""


class OutputError(SightwordError):
    """A result cannot be written."""


class SettingError(SightwordError, ValueError):
    """An option is unknown or out of range."""


class SetupError(SightwordError):
    """An extra is not installed, or pretrained weights cannot be had."""


def is_out_of_memory(error: BaseException) -> bool:
    """Whether an error of any library says so. OpenCV, threads and imports do only in words."""
    words = "Insufficient memory|bad.alloc|can't start new thread|failed to map segment"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error)))
