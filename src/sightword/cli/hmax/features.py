"""``hmax features``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import sightword
from sightword.cli import batch_options, options
from sightword.cli.console import complain, note, progress_bars, say
from sightword.cli.hmax.shared import Batch, Patches, PresetName, Sources, Tuning, usable
from sightword.cli.interrupts import Interrupts
from sightword.errors import SettingError
from sightword.progress import Progress, tracked

if TYPE_CHECKING:
    from sightword.batches.runner import Workers
    from sightword.io.outputs import Output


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
    from sightword.hmax.feature_files import check_feature_name
    from sightword.hmax.transformer import learning_sample
    from sightword.io.atomic import locked
    from sightword.io.output_kinds import FEATURES, HMAX_MODEL
    from sightword.io.outputs import claim
    from sightword.io.sources import expand_sources

    paths, batch = expand_sources(sources), Batch()
    check_feature_name(output)
    workers = Workers(jobs, scheduler, threads)
    if save_patches and save_patches.resolve() == output.resolve():
        raise SettingError("--save-patches and --output name the same file")
    table = claim(output, FEATURES, [model, *paths])
    patches = claim(save_patches, HMAX_MODEL, [model, *paths]) if save_patches else None
    name = preset or (sightword.HMAX.load(model).preset if model else "default")
    hmax = sightword.HMAX(name, n_patches, tuning=tuning, patches=model, random_state=seed)
    with locked(output), progress_bars() as progress:
        sample = [] if model else usable(name, learning_sample(paths, seed), batch, progress)
        hmax.fit(sample, progress=progress)
        if patches:
            hmax.save(patches)
        count = _write_features(hmax, paths, table, workers, batch, progress)
    say(f"Wrote {count} x {hmax.n_features_} features to {output}")
    if not (model or save_patches):
        note("to compare with another run, share patches: --save-patches, then --model")
    batch.finish()


def _write_features(
    hmax: sightword.HMAX,
    paths: Sequence[Path],
    output: Output,
    workers: Workers,
    batch: Batch,
    progress: Progress,
) -> int:
    from sightword.batches.describing import Describing
    from sightword.batches.runner import run_batch
    from sightword.batches.task import Item
    from sightword.hmax.feature_files import write_features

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
        run_batch(task, items, workers, output.path, note) as run,
    ):
        count = write_features(output, rows(), hmax.n_features_)
        if interrupts.status:
            raise batch_options.stopped(interrupts.status, run.resumable)
        run.finish()
    return count
