"""The ``hmax`` commands."""

import typer

from sightword.cli.hmax import classify, features, show

app = typer.Typer(no_args_is_help=True, help="Classify whole images with a model of the cortex.")
app.command()(classify.train)
app.command()(classify.predict)
app.command("eval")(classify.evaluate)
app.command()(features.features)
app.command()(show.show)
