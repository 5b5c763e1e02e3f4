"""What `train` and `evaluate` share: reporting on labelled files, and the `train` extra."""

from importlib.util import find_spec
from pathlib import Path

from coattend.app.commands import terminal
from coattend.model import CoattendError, InputError
from coattend.model.datasets import Dataset, Example, read_dataset

SKIPPED_SHOWN = 5
console = terminal.console(stderr=True)


def read_labelled(path: Path) -> list[Example]:
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return usable(path, read_dataset(path))
    from coattend.app.sheets.checked import read_checked

    dataset = read_checked(path)
    for reason in dataset.skipped:  # each is a person's correction, so none goes unsaid
        terminal.warn(str(path), reason)
    return usable(path, Dataset(dataset.examples))


def usable(path: Path, dataset: Dataset) -> list[Example]:
    """Says how many rows could not be used, and shows the first few."""
    if dataset.skipped:
        total = len(dataset.skipped) + len(dataset.examples)
        console.print(f"{path}: {len(dataset.skipped):,} of {total:,} rows cannot be used.")
        for reason in dataset.skipped[:SKIPPED_SHOWN]:
            console.print(f"  {reason}")
    if not dataset.examples:
        raise InputError(f"{path} has no usable questions.")
    return dataset.examples


def require_train_extra(purpose: str) -> None:
    if find_spec("matplotlib") is None:
        raise CoattendError(f"{purpose} needs the train extra: pip install '.[train]'.")
