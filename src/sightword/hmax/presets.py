"""The three models, as tables of choices."""

from dataclasses import dataclass

from sightword.errors import SettingError
from sightword.hmax.energy_cells import EnergyCells
from sightword.hmax.simple_cells import GaborCells


@dataclass(frozen=True, kw_only=True)
class Preset:
    """``tuning`` is None where the patches are learned, and S2 is not a distance."""

    cells: GaborCells | EnergyCells
    n_patches: int
    patch_sizes: tuple[int, ...] = ()
    tuning: str | None = None
    network: bool = False


PRESETS = {
    "default": Preset(cells=EnergyCells(), n_patches=1024),
    "paper": Preset(
        cells=GaborCells(pools=tuple(range(8, 40, 4)), height=200),
        n_patches=30,
        patch_sizes=(6,),
        tuning="gaussian",
        network=True,
    ),
    "serre": Preset(
        cells=GaborCells(pools=tuple(range(8, 24, 2))),
        n_patches=1000,
        patch_sizes=(4, 8, 12, 16),
        tuning="distance",
    ),
}


def preset_named(name: object) -> Preset:
    if not isinstance(name, str) or name not in PRESETS:
        raise SettingError(f"the preset must be one of {', '.join(PRESETS)}, not {name!r}")
    return PRESETS[name]
