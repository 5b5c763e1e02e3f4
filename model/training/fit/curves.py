"""Draws a run's loss and held-out F1."""

from pathlib import Path

from matplotlib.figure import Figure

from coattend.model.training.fit.checkpoint import History

CURVES_FILE = "curves.png"


def draw_curves(history: History, folder: Path) -> None:
    if not history.examples:
        (folder / CURVES_FILE).unlink(missing_ok=True)
        return
    figure = Figure(figsize=(8, 3), layout="constrained")
    curves = ("Training loss", history.losses, ""), ("Held-out F1", history.f1s, "o")
    for axes, (title, points, marker) in zip(figure.subplots(1, 2), curves, strict=True):
        axes.plot([x / 1000 for x, _ in points], [y for _, y in points], marker=marker, linewidth=1)
        axes.set(title=title, xlabel="Thousands of examples")
    figure.savefig(folder / CURVES_FILE, dpi=80)
