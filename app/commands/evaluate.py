"""`coattend evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from coattend.model import InputError
from coattend.model.store.catalog import DEFAULT_MODEL


def evaluate(
    file: Annotated[Path, Argument(help="SQuAD JSON, JSON Lines, CSV or a corrected workbook.")],
    model: Annotated[
        str, Option(help="A shipped name, a folder, a Hugging Face model, or several joined by +.")
    ] = DEFAULT_MODEL,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
    predictions: Annotated[Path | None, Option(help="Write {id: answer} here.")] = None,
    report: Annotated[Path | None, Option(help="Write an HTML analysis here.")] = None,
    answers: Annotated[
        Path | None, Option(help="Score this {id: answer} file instead of asking a model.")
    ] = None,
    no_answer_threshold: Annotated[
        float | None,
        Option(min=0, max=1, help="By default 1 if all have answers, else the model's strict one."),
    ] = None,
    max_answer_len: Annotated[int | None, Option(min=1, help="In words.")] = None,
    separate_argmaxes: Annotated[
        bool, Option("--separate-argmaxes", help="Pick start and end apart, for comparison.")
    ] = False,
    sample: Annotated[int | None, Option(min=1, help="Ask only this many, a fixed draw.")] = None,
    exact: Annotated[bool, Option("--exact", help="Use float32, and no scout.")] = False,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
) -> None:
    """Score a model on labelled questions, with SQuAD's exact match and F1."""
    from rich.progress import track

    from coattend.app.commands.labelled import console, read_labelled, require_train_extra, usable
    from coattend.model.evaluation import variations
    from coattend.model.evaluation.given import score_given

    for output in filter(None, (predictions, report)):
        if output.is_dir() or not output.parent.is_dir() or output.resolve() == file.resolve():
            raise InputError(f"Cannot write {output}: name a new file in a folder that exists.")
    if report:
        require_train_extra("A report")
    examples = read_labelled(file)
    examples = variations.sample(examples, sample or len(examples))
    if answers:
        if report or predictions:
            raise InputError("--report and --predictions need a model, not --answers.")
        _print(score_given(answers, examples), as_json)
        return

    from coattend.model import Reader
    from coattend.model.datasets import Dataset
    from coattend.model.evaluation.outcomes import ask_all, scoring_threshold
    from coattend.model.evaluation.summary import summarise

    reader = Reader.load(model, device=device, exact=exact)
    skipped: list[str] = []
    asked = ask_all(reader, examples, skipped, max_answer_len, separate_argmaxes)
    outcomes = list(track(asked, reader.name, len(examples), console=console, transient=True))
    usable(file, Dataset([outcome.example for outcome in outcomes], skipped))
    if no_answer_threshold is None:
        no_answer_threshold = scoring_threshold(reader.config, outcomes)
    summary = {"model": reader.name, **summarise(reader.config, outcomes, no_answer_threshold)}
    _print(summary, as_json)
    if predictions:
        given = {o.example.id: o.prediction(no_answer_threshold) for o in outcomes}
        predictions.write_text(json.dumps(given) + "\n", encoding="utf-8")
    if report:
        from coattend.model.evaluation.report import render_report

        page = render_report(f"{reader.name} on {file.name}", outcomes, summary)
        report.write_text(page, encoding="utf-8")


def _print(summary: dict[str, Any], as_json: bool) -> None:
    def line(label: str, scores: dict[str, Any]) -> None:
        notes = [f"{scores['questions']:,} questions"] if "questions" in scores else []
        if (threshold := scores.get("no_answer_threshold")) is not None:
            notes.append("never abstaining" if threshold == 1 else f"threshold {threshold}")
        if "refused" in scores:
            notes.append(f"{scores['refused']:.1f}% refused")
        if scores.get("missing"):
            notes.append(f"{scores['missing']:,} missing and counted wrong")
        typer.echo(
            f"{label:<14}EM {scores['em']:7.3f}  F1 {scores['f1']:7.3f}  ({', '.join(notes)})"
        )

    if as_json:
        typer.echo(json.dumps(summary, indent=2))
        return
    line("all", summary)
    parts = {"answerable": "answerable", "unanswerable": "unanswerable"}
    for key, label in (parts | {"at_default_threshold": "as served"}).items():
        if key in summary:
            line(label, summary[key])
    if "calibration_error" in summary:
        typer.echo(f"calibration error {summary['calibration_error']:.3f}")
