"""From untrusted JSON text to checked fields, with errors that say where the fault is."""

import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from euchre_env.errors import EuchreError, printable

Model = TypeVar("Model", bound=BaseModel)


def _without_point(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


Whole = Annotated[int, BeforeValidator(_without_point)]  # to JSON, 3.0 is the same number as 3


class Fields(BaseModel):
    """Strict, so that `true` is no seat and `"3"` no score."""

    model_config = ConfigDict(strict=True)


def parse(model: type[Model], text: str) -> Model:
    try:
        return model.model_validate_json(text)
    except ValidationError as errors:
        raise EuchreError(complaint(errors.errors(include_url=False)[0])) from None


def complaint(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors, as its cause and its fix."""
    if error["type"] == "json_invalid":
        if "recursion limit" in error["msg"]:
            return "It is nested more than 200 deep, which no game is."
        fix = "It is cut short, or lacks a bracket" if "EOF" in error["msg"] else "Correct it there"
        return f"{error['msg']}. {fix}."
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
    where = printable("".join(steps).lstrip(".")[:200])
    if error["type"] == "missing":
        return f"{where} is missing. Add it."
    reason = error["msg"].replace("Input should", "it should", 1).removeprefix("Value error, ")
    return (
        f"Bad value {reprlib.repr(error['input'])} for {where or 'the game'}: {reason.rstrip('.')}."
    )
