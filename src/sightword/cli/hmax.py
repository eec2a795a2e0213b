"""``hmax train``, ``predict``, ``eval``, ``features`` and ``show``."""

from __future__ import annotations

import csv
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any, Literal

import typer

import sightword
from sightword.cli import batch_options, options
from sightword.cli.console import complain, print_table, progress_bars, say
from sightword.cli.interrupts import Interrupts
from sightword.errors import DataError, ImageError, SettingError
from sightword.io.text import printable, spreadsheet_text
from sightword.progress import Progress, tracked

if TYPE_CHECKING:
    from sightword.batches.runner import Workers
    from sightword.hmax.confusion import Confusion

app = typer.Typer(no_args_is_help=True, help="Classify whole images with a model of the cortex.")

PresetName = Literal["default", "paper", "serre"]
Sources = Annotated[
    list[str], typer.Argument(metavar="SOURCE...", help="Images, folders or globs.")
]
Folder = Annotated[Path, typer.Argument(metavar="DATA", help="A folder per category, in a folder.")]
Patches = Annotated[
    int | None, typer.Option("--n-patches", min=1, help="How many patches to learn.")
]
Tuning = Annotated[
    Literal["distance", "squared", "gaussian"] | None,
    typer.Option(help="What C2 reports, in the paper and serre presets."),
]
_WIDEST_MATRIX = 12


class _Batch:
    """Applies a function to files, reporting those that fail and passing on the rest."""

    def __init__(self) -> None:
        self.failed: set[Path] = set()

    def map(
        self, function: Callable[[Path], Any], paths: Sequence[Path], stage: str, progress: Progress
    ) -> Iterator[tuple[Path, Any]]:
        from sightword.compute.parallel import stream
        from sightword.hmax.batches import Attempt

        paths = [path for path in paths if path not in self.failed]
        results = tracked(stream(Attempt(function), paths), stage, len(paths), progress)
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, ImageError):
                complain(result)
                self.failed.add(path)
            else:
                yield path, result

    def finish(self) -> None:
        if self.failed:
            raise typer.Exit(1)


@app.command()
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
    from sightword.io.sources import refuse_overwrite

    names, batch = read_categories(data, split, skip_missing, notify=batch_options.note), _Batch()
    refuse_overwrite(output, [data, *names, *filter(None, [patches])])
    model = sightword.HMAXClassifier(
        preset, n_patches, tuning=tuning, patches=patches, random_state=seed
    )
    with locked(output), progress_bars() as progress:
        paths = _usable(preset, list(names), batch, progress)
        model.fit(paths, [names[path] for path in paths], progress).save(output)
    say(f"Learned {len(model.classes_)} categories from {len(paths)} images; wrote {output}")
    batch.finish()


@app.command()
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
    from sightword.io.sources import expand_sources, refuse_overwrite

    classifier, paths = sightword.HMAXClassifier.load(model), expand_sources(sources)
    if output:
        refuse_overwrite(output, [model, *paths])
    batch = _Batch()

    def ranked(path: Path) -> list[tuple[str, float]]:
        scores = classifier.predict_proba([path])[0]
        best = (-scores).argsort(kind="stable")[:top]
        return [(str(classifier.classes_[i]), round(float(scores[i]), 4)) for i in best]

    with (
        atomic_write(output, "w") if output else nullcontext(sys.stdout) as file,
        progress_bars(bool(output) or format == "table" or not sys.stdout.isatty()) as progress,
    ):
        results = batch.map(ranked, paths, "Classifying", progress)
        _write_predictions(results, format, file)
    batch.finish()


@app.command("eval")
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
    from sightword.io.sources import refuse_overwrite

    classifier, batch = sightword.HMAXClassifier.load(model), _Batch()
    names = read_categories(data, split, skip_missing, held_out=True, notify=batch_options.note)
    if matrix:
        refuse_overwrite(matrix, [model, data, *names])
    if unknown := sorted({*names.values()} - {*map(str, classifier.classes_)}):
        say(f"note: the model does not know {', '.join(unknown)}; they count as wrong")
    with (
        atomic_write(matrix, "w") if matrix else nullcontext() as file,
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


@app.command()
def features(
    sources: Sources,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .npz or .csv file.")
    ],
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Use its patches, instead of learning some."),
    ] = None,
    preset: Annotated[
        PresetName | None, typer.Option(help="Which model; without --model, 'default'.")
    ] = None,
    n_patches: Patches = None,
    tuning: Tuning = None,
    save_patches: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Keep the patches, for a later --model.")
    ] = None,
    seed: options.Seed = 0,
    jobs: batch_options.Jobs = None,
    scheduler: batch_options.Scheduler = None,
    threads: options.Threads = None,
) -> None:
    """Write the C2 features of images, with their file names."""
    from sightword.batches.runner import Workers
    from sightword.hmax.batches import check_feature_name
    from sightword.hmax.transformer import learning_sample
    from sightword.io.atomic import locked
    from sightword.io.sources import expand_sources, refuse_overwrite

    paths, batch = expand_sources(sources), _Batch()
    check_feature_name(output)
    workers = Workers(jobs, scheduler, threads)
    if save_patches and save_patches.resolve() == output.resolve():
        raise SettingError("--save-patches and --output name the same file")
    for written in filter(None, [output, save_patches]):
        refuse_overwrite(written, [*paths, *filter(None, [model])])
    name = preset or (sightword.HMAX.load(model).preset if model else "default")
    hmax = sightword.HMAX(name, n_patches, tuning=tuning, patches=model, random_state=seed)
    with locked(output), progress_bars() as progress:
        sample = [] if model else _usable(name, learning_sample(paths, seed), batch, progress)
        hmax.fit(sample, progress=progress)
        if save_patches:
            hmax.save(save_patches)
        count = _write_features(hmax, paths, output, workers, batch, progress)
    say(f"Wrote {count} x {hmax.n_features_} features to {output}")
    if not (model or save_patches):
        say("note: to compare with another run, share patches: --save-patches, then --model")
    batch.finish()


@app.command()
def show(
    model: options.Model,
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="The image to look at.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Write the pictures here.")
    ],
    patch: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Outline this patch; may be repeated.")
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Draw the filters, an image's layers, and where the patches matched."""
    from sightword.hmax.pictures import draw_filters, draw_layers, draw_matches
    from sightword.io.images import write_image
    from sightword.io.sources import refuse_overwrite

    hmax, rgb = sightword.HMAX.load(model), sightword.read_image(image)
    pictures = {
        output / "filters.png": draw_filters(hmax),
        output / "layers.png": draw_layers(hmax, rgb),
        output / "matches.png": draw_matches(hmax, rgb, patch or ()),
    }
    for path in pictures:
        refuse_overwrite(path, [model, image])
    for path, picture in pictures.items():
        write_image(path, picture)
    say(f"Wrote {', '.join(path.name for path in pictures)} to {output}")


def _usable(preset: str, paths: Sequence[Path], batch: _Batch, progress: Progress) -> list[Path]:
    """The files that can be read and that the preset can take. The others are reported."""
    read = sightword.HMAX(preset).read
    return [path for path, _ in batch.map(read, paths, "Checking images", progress)]


def _write_features(
    hmax: sightword.HMAX,
    paths: Sequence[Path],
    output: Path,
    workers: Workers,
    batch: _Batch,
    progress: Progress,
) -> int:
    from sightword.batches.describing import Describing
    from sightword.batches.runner import run_batch
    from sightword.batches.task import Item
    from sightword.hmax.batches import write_features

    task, items = Describing(hmax), [Item(path) for path in paths if path not in batch.failed]

    def rows() -> Iterator[tuple[Path, Any]]:
        outcomes = tracked(run.outcomes, "Computing features", len(items), progress)
        written = False
        for item, outcome in interrupts.until_stopped(zip(items, outcomes, strict=True)):
            if isinstance(outcome, bytes):
                written = True
                yield item.path, task.decode(outcome)
            else:
                complain(outcome)
                batch.failed.add(item.path)
        if interrupts.status and not written:
            raise batch_options.stopped(interrupts.status, run.resumable)

    with (
        Interrupts() as interrupts,
        run_batch(task, items, workers, output, batch_options.note) as run,
    ):
        count = write_features(output, rows(), hmax.n_features_)
        if interrupts.status:
            raise batch_options.stopped(interrupts.status, run.resumable)
        run.finish()
    return count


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
    writer = csv.writer(file)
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
        say("note: the confusion matrix is too wide to print; --matrix or --json gives it")
    print(
        f"\n{result.counts.sum()} images: accuracy {result.accuracy:.3f}, "
        f"mean over categories {result.balanced_accuracy:.3f}"
    )
