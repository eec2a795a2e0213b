"""Refine: the exact pose of what is reported, from its object's reference view."""

from sightword.refine.report import refined

__all__ = ["refined"]
