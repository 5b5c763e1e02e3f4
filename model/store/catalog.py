"""Finds models by name, without loading them."""

from pathlib import Path

from coattend.model.store.config import CONFIG_FILE

WEIGHTS = Path(__file__).resolve().parents[2] / "weights"
DEFAULT_MODEL = "dcn-minilm"


def shipped_models() -> list[str]:
    """The names of the models in the package, the default first."""
    names = {config.parent.name for config in WEIGHTS.glob(f"*/{CONFIG_FILE}")}
    return [DEFAULT_MODEL, *sorted(names - {DEFAULT_MODEL})]


def find_folder(model: str | Path) -> Path | None:
    """The Coattend folder that `model` names, or None if it may be a Hugging Face model.

    A shipped name wins over a folder of that name; `./dcn-lstm` names the folder.
    """
    if model in shipped_models():
        return WEIGHTS / model
    folder = Path(model)
    if not folder.is_dir():
        return None
    config = folder / CONFIG_FILE
    foreign = config.is_file() and b'"model_type"' in config.read_bytes()
    return None if foreign else folder


def ensemble_members(model: str | Path) -> list[str | Path]:
    """The models that `a+b` names together; a list of one for any other name."""
    return [model] if Path(model).is_dir() else list(str(model).split("+"))


def model_name(model: str | Path) -> str:
    """The name that answers carry: a folder goes by its last part."""
    return "+".join(
        Path(member).resolve().name
        if member not in shipped_models() and Path(member).is_dir()
        else str(member)
        for member in ensemble_members(model)
    )
