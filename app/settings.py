"""The service's settings. Each is a flag of `coattend serve` and a COATTEND_* variable."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from coattend.model import CoattendError
from coattend.model.cache import DEFAULT_CACHE_BYTES
from coattend.model.limits import Limits
from coattend.model.store.config import QUESTION_TOKENS


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COATTEND_", frozen=True)

    # An empty host or key is an error: either would open the service to everyone.
    host: str = Field("127.0.0.1", min_length=1)
    api_key: SecretStr | None = Field(None, min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    cors_origin: CommaSeparated = []

    model: CommaSeparated = []
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: PositiveInt | None = None
    cache_bytes: int = Field(DEFAULT_CACHE_BYTES, ge=0)

    queue_seconds: Seconds = 20
    deadline_seconds: Seconds = 120

    max_body_bytes: PositiveInt = 8_000_000
    max_context_characters: PositiveInt = Limits.context_characters
    max_question_tokens: int = Field(Limits.question_tokens, ge=1, le=QUESTION_TOKENS)
    max_passages: PositiveInt = Limits.passages
    max_batch_requests: PositiveInt = 256
    max_top_k: PositiveInt = Limits.top_k

    @classmethod
    def read(cls, **flags: Any) -> "Settings":
        """Flags win over the environment; one that is None was not given."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            source = f"--{name.replace('_', '-')} or COATTEND_{name.upper()}"
            raise CoattendError(f"{source} is invalid: {first['msg']}.") from None

    @property
    def limits(self) -> Limits:
        return Limits(
            self.max_context_characters, self.max_question_tokens, self.max_passages, self.max_top_k
        )
