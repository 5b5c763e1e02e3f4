"""A run's whole state in one file that is replaced atomically, so a killed run can go on."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import nn

from coattend.model.store.folder import write_whole

CHECKPOINT_FILE = "checkpoint.safetensors"


@dataclass
class History:
    examples: int = 0
    seconds: float = 0.0
    losses: list[tuple[int, float]] = field(default_factory=list)
    f1s: list[tuple[int, float]] = field(default_factory=list)


@dataclass
class Checkpoint:
    path: Path
    run: str
    """A digest of the recipe and data: only the same run may resume."""

    def is_ours(self) -> bool:
        try:
            return bool(self._metadata()["run"] == self.run)
        except (OSError, safetensors.SafetensorError):
            return False

    def _metadata(self) -> dict[str, str]:
        with safetensors.safe_open(self.path, "pt") as file:
            return dict(file.metadata())

    def save(self, network: nn.Module, optimiser: torch.optim.Optimizer, history: History) -> None:
        tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        tensors = {name: value.to("cpu", copy=True) for name, value in tensors.items()}
        metadata = {"run": self.run, "history": json.dumps(asdict(history))}
        write_whole(self.path, safetensors.torch.save(tensors, metadata))

    def restore(self, network: nn.Module, optimiser: torch.optim.Optimizer) -> History:
        """Loads the last state of this run, if there is one."""
        if not self.is_ours():
            return History()
        groups: dict[str, dict[str, torch.Tensor]] = {}
        for key, value in safetensors.torch.load(self.path.read_bytes()).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = value
        network.load_state_dict(groups.pop("network"))
        state = {int(index): values for index, values in groups.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        return History(**json.loads(self._metadata()["history"]))
