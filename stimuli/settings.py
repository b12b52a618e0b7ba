"""The base of every table in a protocol file."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator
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


@dataclass(frozen=True)
class FormHints:
    rare: bool
    form: Any


def setting(
    default: Any, title: str, about: str = "", rare: bool = False, form: Any = None, **limits: Any
) -> Any:
    """A key, with the label and the help that the app's form shows. `...` means no default.

    A `rare` key is folded away. `form` says how a key is typed where its type does not: as
    "words", "prose", a "task", a "language", a "table", the keys of a Settings class, or "never".
    """
    field = Field(default, title=title, description=about, **limits)
    field.metadata.append(FormHints(rare, form))
    return field
