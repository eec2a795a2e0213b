"""``info``."""

import json

import sightword
from sightword.cli import options
from sightword.cli.console import print_table


def info(model: options.Model, as_json: options.Json = False) -> None:
    """Describe a model and its objects."""
    facts = sightword.Detector.load(model).info()
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    objects = facts["objects"]
    print(f"{len(objects)} object(s); preset {facts['preset']}, seed {facts['seed']}")
    if objects:
        print_table(list(objects[0]), [list(row.values()) for row in objects])
