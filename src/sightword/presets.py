"""The presets: named tables of choices."""

from sightword.settings import HoughSettings, Settings

PRESETS: dict[str, Settings] = {
    "default": HoughSettings(),
    "paper": HoughSettings(),
}
