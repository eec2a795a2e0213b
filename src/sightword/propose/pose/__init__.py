"""Pose votes: each matched patch votes for a view, at a place, scale and angle."""
