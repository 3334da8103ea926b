"""Typer loads pydantic to check any value, which takes as long as the rest of a command. Most values need no check."""

import inspect
from typing import Annotated, Any, get_args, get_origin

import typer


class LazyValidation:
    """Stands in for Typer's check of one parameter, and passes on all but plain text and defaults."""

    def __init__(self, parameter: Any, annotation: Any) -> None:
        self._full_check = parameter.get_runtime_param
        self._kind = get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation

    def __call__(self) -> LazyValidation:
        return self

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        is_text = self._kind in (str, str | None) and isinstance(value, str) and value.isprintable()
        is_default = type(value) is self._kind and value == param.default
        if value is None or is_text or is_default:
            return value
        return self._full_check().coerce(value, param=param, ctx=ctx)


def validate_lazily(command: Any) -> None:
    """With a Typer that lacks this hook, the command is only slower."""
    declared = inspect.signature(command.callback).parameters if command.callback else {}
    for parameter in command.get_params(typer.Context(command)):  # with --help
        if hasattr(parameter, "get_runtime_param"):
            annotation = declared[parameter.name].annotation if parameter.name in declared else None
            parameter.get_runtime_param = LazyValidation(parameter, annotation)
