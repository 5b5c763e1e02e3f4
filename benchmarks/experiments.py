"""Reruns the papers' experiments on dcn-lstm, each at the same budget, on held-out articles.

    python benchmarks/experiments.py DATA_FOLDER [--only NAME]...

A finished run under --out is not trained again.
"""

from pathlib import Path

import typer
from common import load_set, print_table
from rich.console import Console

from coattend.model import Reader
from coattend.model.evaluation.outcomes import ask_all, em_and_f1
from coattend.model.store.config import CONFIG_FILE, ModelConfig
from coattend.model.training.data.split import hold_out
from coattend.model.training.recipes import RECIPES
from coattend.model.training.run import resolve_recipe, train
from coattend.model.training.start.sources import Sources

BUDGET = ["epochs=0.45", "excerpt=0.75", "validations=0"]  # 38,000 examples
PLAIN = ["dropout=0", "vector_width=100", "characters=0"]
TRAINED = {
    "baseline": [],
    # The length head shares only gradient clipping with the rest: capped, it is a second baseline.
    "predicted-length": ["predict_length=true", "seed=1"],
    "weight-decay": ["weight_decay=0.1"],
    "no-annealing": ["anneal=false"],
    "dropout": ["dropout=0.2"],
    "vectors-300": ["vector_width=300"],
    "characters": ["characters=12"],
    "bimpm": ["rerank=true"],
}
CAP = RECIPES["dcn-lstm"].decoding.max_answer_len


def main(data: Path, only: list[str] | None = None, out: Path = Path("runs/experiments")) -> None:
    examples = load_set(data, "train-v1.1")
    _, (held,) = hold_out([examples], resolve_recipe("dcn-lstm", None, []).held_out)

    def trained(name: str) -> list[str]:
        if not (out / name / CONFIG_FILE).exists():
            recipe = resolve_recipe("dcn-lstm", None, BUDGET + PLAIN + TRAINED[name])
            train(recipe, {"train-v1.1": examples}, out / name, Sources(), Console(stderr=True))
        config = ModelConfig.read(out / name)
        scores = config.scores["held_out"]["train-v1.1"]
        figures = scores["em"], scores["f1"], config.recipe["seconds"] / 60
        return [name, *(f"{figure:.1f}" for figure in figures)]

    def asked(label: str, *members: str, separate_argmaxes: bool = False) -> list[str]:
        reader = Reader.load("+".join(str(out / member) for member in members))
        scores = em_and_f1(list(ask_all(reader, held, CAP, separate_argmaxes)))
        return [label, *(f"{score:.1f}" for score in scores.values()), ""]

    rows = list(map(trained, only or TRAINED))
    if not only:
        rows += [
            asked("baseline, separate argmaxes", "baseline", separate_argmaxes=True),
            asked(f"predicted-length, capped at {CAP} words", "predicted-length"),
            asked("ensemble of both seeds", "baseline", "predicted-length"),
        ]
    print_table([f"{len(held):,} held-out questions", "EM", "F1", "Minutes"], rows)


if __name__ == "__main__":
    typer.run(main)
