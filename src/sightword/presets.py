"""The presets: named tables of choices."""

from sightword.settings import FewShotSettings, HoughSettings, Settings

PRESETS: dict[str, Settings] = {
    "default": FewShotSettings(),
    "accurate": FewShotSettings(pretrained=True),
    "paper": HoughSettings(),
}
