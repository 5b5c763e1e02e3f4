"""The service's settings. Each is a flag of `coattend serve` and a COATTEND_* variable.

Every command imports this to build its help, so pydantic comes in only to check the values.
"""

import os
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from coattend.model import CoattendError
from coattend.model.cache import DEFAULT_CACHE_BYTES
from coattend.model.limits import Limits

_SECONDS = {"gt": 0, "allow_inf_nan": False}


def _setting(default: object, description: str, **bounds: object) -> Any:
    """`bounds` are arguments of pydantic's `Field`. The repr is left out, as one is a secret."""
    return field(default=default, repr=False, metadata={"description": description, **bounds})


@dataclass(frozen=True)
class Settings:
    # An empty host or key is an error: either would open the service to everyone.
    host: str = _setting("127.0.0.1", "The address to listen on.", min_length=1)
    port: int = _setting(8000, "0 picks a free one.", ge=0, le=65535)
    api_key: str | None = _setting(None, "Require this Bearer key.", min_length=1)
    allowed_host: tuple[str, ...] = _setting((), "A name of this server; repeat for more.")
    cors_origin: tuple[str, ...] = _setting(
        (), "An origin whose pages may call the API; repeat for more."
    )

    model: tuple[str, ...] = _setting(
        (), "A name or folder; repeat for more. The first is the default. Unset: all shipped."
    )
    device: Literal["auto", "cpu", "cuda"] = _setting("auto", "auto, cpu or cuda.")
    threads: int | None = _setting(None, "For inference on the CPU. Unset: one a core.", gt=0)
    exact: bool = _setting(False, "Read every window in full, in float32. Much slower.")
    cache_bytes: int = _setting(DEFAULT_CACHE_BYTES, "For texts already read.", ge=0)

    queue_seconds: float = _setting(20, "Answer 429 behind this much work.", **_SECONDS)
    deadline_seconds: float = _setting(120, "The longest that a call may take.", **_SECONDS)

    max_body_bytes: int = _setting(8_000_000, "In a body or upload.", gt=0)
    max_context_characters: int = _setting(Limits.context_characters, "In a request.", gt=0)
    max_question_tokens: int = _setting(
        Limits.question_tokens, "Can only be lowered.", gt=0, le=Limits.question_tokens
    )
    max_passages: int = _setting(Limits.passages, "In a request.", gt=0)
    max_batch_requests: int = _setting(256, "In a call of /answer/batch.", gt=0)
    max_top_k: int = _setting(Limits.top_k, "Candidates in an answer.", gt=0)

    @classmethod
    def read(cls, **flags: object) -> "Settings":
        """Flags win over the environment; one that is None was not given."""
        from pydantic import TypeAdapter, ValidationError

        given: dict[str, object] = {}
        for setting in fields(cls):
            if (text := os.environ.get(_variable(setting.name))) is not None:
                parts = [part.strip() for part in text.split(",") if part.strip()]
                given[setting.name] = parts if setting.default == () else text
        given |= {name: value for name, value in flags.items() if value is not None}
        try:
            return TypeAdapter(cls).validate_python(given)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            source = f"--{name.replace('_', '-')} or {_variable(name)}"
            raise CoattendError(f"{source} is invalid: {first['msg']}.") from None

    @property
    def limits(self) -> Limits:
        return Limits(
            self.max_context_characters, self.max_question_tokens, self.max_passages, self.max_top_k
        )


def _variable(name: str) -> str:
    return f"COATTEND_{name.upper()}"
