"""The `coattend` command."""

import sys
from typing import Annotated

import typer

from coattend.app.commands.ask.command import ask
from coattend.app.commands.evaluate import evaluate
from coattend.app.commands.serve import serve
from coattend.app.commands.table.command import table
from coattend.app.commands.teach import teach
from coattend.app.commands.train import train
from coattend.model import CoattendError

app = typer.Typer(
    help="Find the exact span of a text that answers a question.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, users' text among them
)
for command in (serve, table, ask, teach, train, evaluate):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"coattend {version('coattend')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app()
    except CoattendError as error:
        sys.exit(f"coattend: {error}")
