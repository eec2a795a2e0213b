"""The presets: each is a row of choices over the one pipeline."""

from dataclasses import dataclass, replace

from sightword.settings import FewShotSettings, HoughSettings, Settings


@dataclass(frozen=True, kw_only=True)
class Preset:
    """
    Attributes
    ----------
    settings : what a user may change.
    adaptive : whether the plan follows the taught sizes and light, or just reduces the image.
    proposers, measures, scorer : keys of the tables in those stages' packages.
    rivalry : whether different objects compete for pixels, as copies of one always do.
    """

    settings: Settings
    adaptive: bool
    proposers: tuple[str, ...]
    measures: tuple[str, ...]
    scorer: str
    rivalry: bool


_FEW_SHOT = Preset(
    settings=FewShotSettings(),
    adaptive=True,
    proposers=("pose", "region"),
    measures=(
        *("votes", "box head", "edges"),
        *("copies", "look-alikes", "names"),
        # Those add rows, and edges move boxes, so the first two are asked again.
        *("votes", "box head", "inheritance", "verification", "rendering", "palette"),
        *("closure", "size", "rivals", "rejections"),
    ),
    scorer="fitted",
    rivalry=True,
)

PRESETS: dict[str, Preset] = {
    "default": _FEW_SHOT,
    "accurate": replace(_FEW_SHOT, settings=FewShotSettings(pretrained=True)),
    "paper": Preset(
        settings=HoughSettings(),
        adaptive=False,
        proposers=("hough",),
        measures=(),
        scorer="threshold",
        rivalry=False,
    ),
}
