"""Write samples of the stages of timm's own EfficientNet-Lite0: make_reference.py reference.json

Needs torch and timm, which Sightword itself does not.
"""

import json
import sys
from pathlib import Path

import numpy as np
import timm
import torch


def main() -> None:
    rgb = np.random.default_rng(0).integers(0, 256, (75, 101, 3), np.uint8)
    model = timm.create_model("efficientnet_lite0.ra_in1k", pretrained=True).eval()
    mean, deviation = (np.array(model.pretrained_cfg[key]) for key in ("mean", "std"))
    x = torch.tensor((rgb / 255 - mean) / deviation).float().permute(2, 0, 1)[None]
    stages = []
    with torch.no_grad():
        x = model.bn1(model.conv_stem(x))
        for stage in model.blocks[:5]:
            x = stage(x)
            stages.append(x[0].permute(1, 2, 0).numpy())
    samples = [stage.reshape(-1)[::53].astype(float).round(4).tolist() for stage in stages[2:]]
    Path(sys.argv[1]).write_text(json.dumps(samples) + "\n")


if __name__ == "__main__":
    main()
