"""``hmax train``, ``predict`` and ``eval``."""

from __future__ import annotations

import csv
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Literal

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import note, print_table, progress_bars, say
from sightword.cli.hmax.shared import Batch, Patches, PresetName, Sources, Tuning, usable
from sightword.errors import DataError
from sightword.io.text import printable, spreadsheet_text

if TYPE_CHECKING:
    from sightword.hmax.confusion import Confusion

Folder = Annotated[Path, typer.Argument(metavar="DATA", help="A folder per category, in a folder.")]
_WIDEST_MATRIX = 12


def train(
    data: Folder,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="Write it here.")],
    preset: Annotated[PresetName, typer.Option(help="Which model.")] = "default",
    n_patches: Patches = None,
    tuning: Tuning = None,
    patches: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Use this model's patches.")
    ] = None,
    seed: options.Seed = 0,
    split: options.Split = None,
    skip_missing: options.SkipMissing = False,
    threads: options.Threads = None,
) -> None:
    """Learn categories from a folder of pictures for each."""
    from sightword.hmax.categories import read_categories
    from sightword.io.atomic import locked
    from sightword.io.output_kinds import HMAX_MODEL
    from sightword.io.outputs import claim

    names, batch = read_categories(data, split, skip_missing, notify=note), Batch()
    file = claim(output, HMAX_MODEL, [patches, *names])
    model = sightword.HMAXClassifier(
        preset, n_patches, tuning=tuning, patches=patches, random_state=seed
    )
    with locked(output), progress_bars() as progress:
        paths = usable(preset, list(names), batch, progress)
        model.fit(paths, [names[path] for path in paths], progress).save(file)
    say(f"Learned {len(model.classes_)} categories from {len(paths)} images; wrote {output}")
    batch.finish()


def predict(
    model: options.Model,
    sources: Sources,
    top: Annotated[int, typer.Option(min=1, help="How many names to give per image.")] = 3,
    format: Annotated[
        Literal["table", "jsonl", "csv"], typer.Option(help="How to write the results.")
    ] = "table",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the results here.")
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Name the likeliest categories of images."""
    from sightword.io.atomic import atomic_write
    from sightword.io.output_kinds import PREDICTIONS
    from sightword.io.outputs import claim
    from sightword.io.sources import expand_sources

    classifier, paths = sightword.HMAXClassifier.load(model), expand_sources(sources)
    target = claim(output, PREDICTIONS, [model, *paths]) if output else None
    batch = Batch()

    def ranked(path: Path) -> list[tuple[str, float]]:
        scores = classifier.predict_proba([path])[0]
        best = (-scores).argsort(kind="stable")[:top]
        return [(str(classifier.classes_[i]), round(float(scores[i]), 4)) for i in best]

    with (
        atomic_write(target, "w") if target else nullcontext(sys.stdout) as file,
        progress_bars(bool(output) or format == "table" or not sys.stdout.isatty()) as progress,
    ):
        results = batch.map(ranked, paths, "Classifying", progress)
        _write_predictions(results, format, file)
        if len(batch.failed) == len(paths):
            raise typer.Exit(1)  # before an earlier file is replaced
    batch.finish()


def evaluate(
    model: options.Model,
    data: Folder,
    as_json: options.Json = False,
    matrix: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the confusion matrix here.")
    ] = None,
    split: options.Split = None,
    skip_missing: options.SkipMissing = False,
    threads: options.Threads = None,
) -> None:
    """Measure a model on pictures that it was not trained on."""
    from sightword.hmax.categories import read_categories
    from sightword.hmax.confusion import Confusion
    from sightword.io.atomic import atomic_write
    from sightword.io.output_kinds import MATRIX
    from sightword.io.outputs import claim

    classifier, batch = sightword.HMAXClassifier.load(model), Batch()
    names = read_categories(data, split, skip_missing, held_out=True, notify=note)
    target = claim(matrix, MATRIX, [model, *names]) if matrix else None
    if unknown := sorted({*names.values()} - {*map(str, classifier.classes_)}):
        note(f"the model does not know {', '.join(unknown)}; they count as wrong")
    with (
        atomic_write(target, "w") if target else nullcontext() as file,
        progress_bars() as progress,
    ):
        called = dict(
            batch.map(lambda p: str(classifier.predict([p])[0]), [*names], "Classifying", progress)
        )
        if not called:
            raise DataError(f"{data}: no picture could be read")
        result = Confusion([names[path] for path in called], list(called.values()))
        if file:
            labels = list(map(spreadsheet_text, result.names))
            rows = ([name, *row] for name, row in zip(labels, result.counts, strict=True))
            csv.writer(file).writerows([["truth", *labels], *rows])
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        _print_confusion(result)
    batch.finish()


def _write_predictions(
    results: Iterator[tuple[Path, list[tuple[str, float]]]], format: str, file: IO[str]
) -> None:
    if format == "jsonl":
        for path, best in results:
            names = [{"name": name, "score": score} for name, score in best]
            print(json.dumps({"source": str(path), "predictions": names}), file=file, flush=True)
        return
    headings = ("source", "rank", "name", "score")
    rows = ((str(path), i, *pair) for path, best in results for i, pair in enumerate(best, 1))
    if format == "table":
        print_table(headings, rows, file)
        return
    writer = csv.writer(file, lineterminator="\n")  # Windows adds its own CR to standard output
    writer.writerow(headings)
    for source, rank, name, score in rows:
        writer.writerow([spreadsheet_text(source), rank, spreadsheet_text(name), score])


def _print_confusion(result: Confusion) -> None:
    counts = dict(zip(result.names, result.counts.tolist(), strict=True))
    rates = result.rates.items()
    rows = [(name, sum(counts[name]), rate, result.mistaken_for(name)) for name, rate in rates]
    print_table(("category", "images", "right", "most mistaken for"), rows)
    if len(counts) <= _WIDEST_MATRIX:
        print()
        print_table(
            ("truth \\ called", *map(printable, counts)),
            [(name, *counts[name]) for name, _ in rates],
        )
    else:
        note("the confusion matrix is too wide to print; --matrix or --json gives it")
    print(
        f"\n{result.counts.sum()} images: accuracy {result.accuracy:.3f}, "
        f"mean over categories {result.balanced_accuracy:.3f}"
    )
