"""Reruns the papers' experiments on dcn-lstm, each at the same budget, on held-out articles.

    python benchmarks/experiments.py DATA_FOLDER [--only NAME]...

A finished run under --out is not trained again.
"""

from pathlib import Path

import typer
from common import load_set, print_table
from rich.console import Console

from coattend.model import Reader
from coattend.model.config import CONFIG_FILE
from coattend.model.evaluation.outcomes import ask_all, em_and_f1
from coattend.model.training.run import resolve_recipe, train
from coattend.model.training.split import hold_out
from coattend.model.training.start import Sources

BUDGET = ["epochs=0.37", "validations=0"]  # 31,000 examples: ten minutes of one AVX2 core
TRAINED = {
    "baseline": [],
    "another-seed": ["seed=1"],
    "weight-decay": ["weight_decay=0.1"],
    "no-annealing": ["anneal=false"],
    "no-dropout": ["dropout=0"],
    "vectors-300": ["vector_width=300"],
    "characters": ["characters=12"],
    "predicted-length": ["predict_length=true"],
    "bimpm": ["rerank=true"],
}


def main(data: Path, only: list[str] | None = None, out: Path = Path("runs/experiments")) -> None:
    examples = load_set(data, "train-v1.1")
    _, (held,) = hold_out([examples], resolve_recipe("dcn-lstm", None, []).held_out)

    def row(name: str, model: str | Path, separate_argmaxes: bool = False) -> list[str]:
        outcomes = list(ask_all(Reader.load(model), held, separate_argmaxes=separate_argmaxes))
        return [name, *(f"{score:.1f}" for score in em_and_f1(outcomes).values())]

    rows, names = [], only or list(TRAINED)
    for name in names:
        if not (out / name / CONFIG_FILE).exists():
            recipe = resolve_recipe("dcn-lstm", None, BUDGET + TRAINED[name])
            train(recipe, {"train-v1.1": examples}, out / name, Sources(), Console(stderr=True))
        rows.append(row(name, out / name))
    if "baseline" in names:
        rows.append(row("baseline, separate argmaxes", out / "baseline", separate_argmaxes=True))
    if {"baseline", "another-seed"} <= set(names):
        rows.append(row("ensemble of both seeds", f"{out / 'baseline'}+{out / 'another-seed'}"))
    print_table([f"{len(held):,} held-out questions", "EM", "F1"], rows)


if __name__ == "__main__":
    typer.run(main)
