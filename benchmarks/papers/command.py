"""The command line that both papers' experiments share."""

import argparse
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

import common

import sightword
from papers.output import Output

Study = TypeVar("Study")


def parser(description: str | None, folder: str, names: Iterable[str]) -> argparse.ArgumentParser:
    result = common.parser(description, folder)
    result.add_argument("-o", "--output", type=Path, required=True, help="for tables and plots")
    result.add_argument("--only", nargs="+", action="extend", choices=list(names))
    result.add_argument("--threads", type=int)
    return result


def run(
    experiments: Mapping[str, Callable[[Study, Output], None]],
    prepare: Callable[[], Study],
    args: argparse.Namespace,
) -> None:
    """Run the chosen experiments on one study, which keeps whatever they have in common."""
    try:
        if args.threads:
            sightword.set_threads(args.threads)
        study, output = prepare(), Output(args.output)
        for name in args.only or experiments:
            began = time.process_time()
            print(f"\n## {name}", flush=True)
            experiments[name](study, output)
            print(f"\n{time.process_time() - began:.0f} CPU s", flush=True)
    except sightword.SightwordError as error:
        raise SystemExit(f"error: {error}") from error
