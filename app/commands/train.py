"""`coattend train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def train(
    recipe: Annotated[str, Argument(help="A reader's name, such as dcn-roberta or dcn-lstm.")],
    data: Annotated[
        list[Path], Option("--train", help="SQuAD JSON, JSON Lines, CSV or corrected workbooks.")
    ],
    out: Annotated[Path, Option(help="The folder for the model. A killed run resumes from it.")],
    more_data: Annotated[list[Path] | None, Argument(hidden=True, metavar="FILE")] = None,
    init: Annotated[str | None, Option(help="A trained model to fine-tune.")] = None,
    teacher: Annotated[str | None, Option(help="A model to distil from.")] = None,
    scout: Annotated[str | None, Option(help="A trained scout to give the reader.")] = None,
    lessons: Annotated[
        Path | None, Option(help="A file from coattend teach to distil from.")
    ] = None,
    vectors: Annotated[Path | None, Option(help="GloVe-format vectors, for LSTM readers.")] = None,
    minutes: Annotated[float | None, Option(help="The budget of wall-clock time.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", help="NAME=VALUE: change a setting of the recipe.")
    ] = None,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace what --out holds.")] = False,
    shared: Annotated[
        str, Option(help="A path from --out for the tokenizer and vectors, if models share them.")
    ] = "",
) -> None:
    """Train a reader, or fine-tune one on your own questions."""
    from coattend.app.commands.labelled import console, read_labelled, require_train_extra

    require_train_extra("Training")
    from coattend.model.training import run
    from coattend.model.training.start.sources import Sources

    budget = [] if minutes is None else [f"minutes={minutes}"]
    resolved = run.resolve_recipe(recipe, init, [*(settings or []), *budget])
    paths = [*data, *(more_data or [])]
    distinct = len({path.name for path in paths}) == len(paths)
    files = {path.name if distinct else str(path): read_labelled(path) for path in paths}
    sources = Sources(init, teacher, vectors, lessons, scout)
    config = run.train(
        resolved, files, out, sources, console, device=device, overwrite=overwrite, shared=shared
    )

    for name, after in config.scores["held_out"].items():
        typer.echo(f"{name}, {after['questions']:,} held-out questions:")
        if before := config.scores.get("before", {}).get(name):
            typer.echo(f"  before  EM {before['em']:5.1f}  F1 {before['f1']:5.1f}")
        typer.echo(f"  after   EM {after['em']:5.1f}  F1 {after['f1']:5.1f}")
    typer.echo(f"Saved. Serve it with: coattend serve --model {out}")
