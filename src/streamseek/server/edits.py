"""A PATCH: only the fields to change, and what the caller last saw of them."""

import threading
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Protocol

from fastapi.encoders import jsonable_encoder
from pydantic import BaseModel, BeforeValidator, Field, create_model
from pydantic.fields import FieldInfo

from streamseek.common.errors import InvalidInput, Outdated
from streamseek.common.text import quoted

_editing = threading.Lock()


class Named(Protocol):
    @property
    def name(self) -> str: ...


class Edit(BaseModel, extra="forbid"):
    expected: dict[str, Any] = Field({}, description="Fields as they were listed. If one has changed since: 412.")

    def apply[Item: Named](self, name: str, listed: Callable[[], Iterable[Item]], edit: Callable[..., Item]) -> Item:
        with _editing:
            if self.expected and (item := next((each for each in listed() if each.name == name), None)):
                self._require_expected(jsonable_encoder(item))
            return edit(name, **self.model_dump(mode="json", exclude_unset=True, exclude={"expected"}))

    def _require_expected(self, present: dict[str, Any]) -> None:
        if unknown := self.expected.keys() - present.keys():
            raise InvalidInput(f"expected: No field is listed as {quoted(min(unknown))}.")
        if changed := [field for field, value in self.expected.items() if present[field] != value]:
            raise Outdated(f"This has been changed meanwhile: {', '.join(changed)}. Nothing was saved.")


def edit_of(model: type[BaseModel]) -> type[Edit]:
    """The same fields, all optional. The engine checks the result as a whole."""
    fields: dict[str, Any] = {name: (_optional(field), None) for name, field in model.model_fields.items()}
    return create_model(model.__name__.replace("Spec", "Changes"), __base__=Edit, **fields)


def _optional(field: FieldInfo) -> Any:
    """It is still read in all the forms that the field takes."""
    readers = [each for each in field.metadata if isinstance(each, BeforeValidator)]
    kind = field.annotation | None  # type: ignore[operator]
    return Annotated[kind, *readers] if readers else kind
