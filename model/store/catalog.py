"""Finds models by name, without loading them."""

from functools import cache
from pathlib import Path

from coattend.model.errors import ModelError
from coattend.model.store.config import CONFIG_FILE

WEIGHTS = Path(__file__).resolve().parents[2] / "weights"
DEFAULT_MODEL = "dcn-roberta"


def shipped_models() -> list[str]:
    """The names of the models in the package, the default first."""
    return [DEFAULT_MODEL, *(name for name in _names() if name != DEFAULT_MODEL)]


@cache
def _names() -> list[str]:
    return sorted(config.parent.name for config in WEIGHTS.glob(f"*/{CONFIG_FILE}"))


def find_folder(model: str | Path) -> Path | None:
    """The Coattend folder that `model` names, or None if it may be a Hugging Face model.

    A name that is both a shipped model's and a model folder's here is refused, unless it is the
    very object that this module gave out: that is a default, and no choice of the user's.
    """
    if model in (names := shipped_models()):
        shipped, local = WEIGHTS / model, Path(model).resolve()
        chosen = all(model is not name for name in names)
        if chosen and (local / CONFIG_FILE).is_file() and local != shipped.resolve():
            raise ModelError(
                f"{model} names both a shipped model and the folder {local}; "
                f"write ./{model} for the folder, or {shipped} for the shipped model."
            )
        return shipped
    folder = Path(model)
    if not folder.is_dir():
        return None
    config = folder / CONFIG_FILE
    foreign = config.is_file() and b'"model_type"' in config.read_bytes()
    return None if foreign else folder


def ensemble_members(model: str | Path) -> list[str | Path]:
    """The models that `a+b` names together; a list of one for any other name."""
    alone = "+" not in str(model) or Path(model).is_dir()
    return [model] if alone else list(str(model).split("+"))


def model_name(model: str | Path) -> str:
    """The name that answers carry: a folder goes by its last part."""
    return "+".join(
        Path(member).resolve().name
        if member not in shipped_models() and Path(member).is_dir()
        else str(member)
        for member in ensemble_members(model)
    )
