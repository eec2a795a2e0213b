"""Suppress: hypotheses compete for the pixels that they explain."""

from sightword.suppress.competition import suppressed

__all__ = ["suppressed"]
