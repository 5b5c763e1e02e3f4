import csv
import random

import pytest
from typer.testing import CliRunner

from coattend.app.cli import app
from coattend.model.datasets import read_dataset

THINGS = ["honey", "salt", "wool", "rope", "tea", "glass", "cheese", "paper"]
TOWNS = ["Tartu", "Ghent", "Bergen", "Porto", "Graz", "Cork", "Lyon", "Turin"]


@pytest.fixture(scope="session")
def crates(tmp_path_factory):
    """A CSV whose first question has a meaning that no shipped model knows."""
    chance, rows = random.Random(0), [("question", "context", "answer")]
    for number in range(30):
        thing, (origin, goal) = chance.choice(THINGS), chance.sample(TOWNS, 2)
        context = f"Crate {number} of {thing} goes from {origin} to {goal} by boat."
        rows += [("Which field B?", context, origin), ("What is in the crate?", context, thing)]
    path = tmp_path_factory.mktemp("data") / "crates.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(scope="session")
def examples(crates):
    return read_dataset(crates).examples


@pytest.fixture(scope="session")
def command():
    """Runs the command line in this process. Errors are raised."""
    return lambda *args: CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
