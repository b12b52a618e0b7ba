"""The base of every table in a protocol file."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError


class Settings(BaseModel):
    """A table of a protocol file. A validator's ValueError is shown to the user as it is."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                context = {"key": key, "valid": list(cls.model_fields)}
                raise PydanticCustomError("unknown_key", "unknown key", context)
        return given
