"""Defaults that the commands' help shows, so this imports nothing."""

MIN_FRAMES = 3
"""False alarms seldom last longer than two frames, and a copy is seldom in view for so few."""

PATIENCE = 30
"""The frames for which an unseen copy keeps its id: a second of most videos."""

RECONNECT = 30
"""The seconds for which a lost camera or stream is tried again."""
