"""Adding, editing and removing watches."""

import base64
import hashlib
import json
import logging
import threading
from collections.abc import Callable

from streamseek.alerts.delivery.receivers import check_receivers, shown_receivers, with_secrets_of
from streamseek.alerts.watcher import Watch
from streamseek.common import limits
from streamseek.common.errors import InvalidInput, NameTaken, NotFound, StreamseekError
from streamseek.common.text import quoted
from streamseek.config.settings import checked
from streamseek.config.specs import WatchRule, WatchSpec
from streamseek.search.questions import Criteria, Question, Questions
from streamseek.store.records import Body, Records
from streamseek.streams.layout import selection_of

log = logging.getLogger(__name__)


class WatchInfo(WatchSpec):
    """A watch as listed, with the secrets in its addresses hidden."""

    has_image: bool = False
    open_alerts: int = 0
    error: str | None = None
    warnings: tuple[str, ...] = ()  # about what its query asks that the model cannot see


def question_of(questions: Questions, rule: WatchRule, image: bytes | None) -> Question:
    filters = Criteria(streams=rule.streams, tags=rule.tags, zones=rule.zones)
    return questions.ask(
        rule.query, Criteria(description=rule.description, exclude=rule.exclude, image=image) | filters
    )


class Watches:
    """Known from the start, and compiled by `activate` once the model is ready."""

    def __init__(self, records: Records, questions: Questions, on_change: Callable[[tuple[Watch, ...]], None]) -> None:
        self.specs: dict[str, WatchSpec] = {}
        self._records = records
        self._questions = questions
        self._on_change = on_change
        self._lock = threading.Lock()
        self._images: dict[str, str | None] = {}
        self._active: dict[str, Watch] = {}
        self._errors: dict[str, str] = {}
        self._given_addresses: dict[str, tuple[str, ...]] = {}
        for name, body in records.added.items():
            self.specs[name], self._images[name] = _parsed(body)

    def give(self, spec: WatchSpec) -> None:
        if spec.name in self.specs:
            raise NameTaken(f"There is already a watch named {spec.name!r}. Rename the one in the configuration.")
        check_receivers(spec)
        if spec.has_query and not (spec.query or "").strip():
            raise InvalidInput(f"The watch {spec.name!r} has no query.")
        body = self._records.with_edits(spec.name, spec.model_dump(mode="json", exclude_unset=True))
        given = self._given_addresses[spec.name] = spec.notify
        self.specs[spec.name], self._images[spec.name] = _parsed(body | {"notify": _written_out(body, given)})

    def activate(self, stopped: threading.Event) -> None:
        for name in list(self.specs):
            with self._lock:
                if name in self.specs and name not in self._active and not stopped.is_set():
                    try:
                        self._keep(_compiled(self._questions, self.specs[name], self._images[name]), self._images[name])
                    except StreamseekError as error:
                        if stopped.is_set():
                            return
                        self._errors[name] = str(error)
                        log.error("Watch %r is not running: %s", name, error)

    def add(self, spec: WatchSpec, image: bytes | None) -> None:
        with self._lock:
            if spec.name in self.specs:
                raise NameTaken(f"There is already a watch named {spec.name!r}.")
            limits.at_most(limits.MAX_WATCHES, [*self.specs, spec.name], "watches")
            self._save(spec, (image and base64.b64encode(image).decode()) or None, {})

    def edit(self, name: str, changes: Body) -> None:
        with self._lock:
            if changes.get("name", name) != name:
                raise InvalidInput("A watch cannot be renamed, since its alerts carry the name.")
            before = self.named(name)
            spec = with_secrets_of(before, checked(WatchSpec, **(before.model_dump() | changes)))
            # What is unchanged is not stored, since an address from the configuration may hold a secret.
            changed = {field for field in changes if getattr(spec, field, None) != getattr(before, field, None)}
            edits = spec.model_dump(mode="json", include=changed)
            given = self._given_addresses.get(name, ())
            if "notify" in edits:
                edits["notify"] = [given.index(url) if url in given else url for url in spec.notify]
            self._save(spec, self._images[name], edits)

    def remove(self, name: str) -> None:
        with self._lock:
            self.named(name)
            self._records.delete(name)
            for table in (self.specs, self._images, self._active, self._errors, self._given_addresses):
                table.pop(name, None)
            self._on_change(tuple(self._active.values()))

    def named(self, name: str) -> WatchSpec:
        if not (spec := self.specs.get(name) if isinstance(name, str) else None):
            raise NotFound(f"There is no watch named {quoted(name)}.")
        return spec

    def describe(self, spec: WatchSpec, open_alerts: int, delivery_error: str | None) -> WatchInfo:
        watch = self._active.get(spec.name)
        warnings = watch.probe.warnings if watch and watch.probe else ()
        state = {"has_image": bool(self._images.get(spec.name)), "open_alerts": open_alerts, "warnings": warnings}
        shown = shown_receivers(spec) | {"error": self._errors.get(spec.name, delivery_error)}
        return WatchInfo.model_validate(spec.model_dump() | state | shown)

    def _save(self, spec: WatchSpec, image: str | None, changes: Body) -> None:
        check_receivers(spec)
        watch = _compiled(self._questions, spec, image)
        self._records.save(spec.name, spec.model_dump(mode="json") | {"image": image}, changes)
        self._keep(watch, image)

    def _keep(self, watch: Watch, image: str | None) -> None:
        name = watch.spec.name
        self.specs[name] = watch.spec
        self._images[name] = image
        self._active[name] = watch
        self._errors.pop(name, None)
        self._on_change(tuple(self._active.values()))


def _written_out(body: Body, given: tuple[str, ...]) -> list[str]:
    """An edit holds an address from the configuration by its number, and loses it when the configuration does."""
    known = dict(enumerate(given))
    return [known.get(entry, entry) for entry in body.get("notify", ()) if isinstance(entry, str) or entry in known]


def _parsed(body: Body) -> tuple[WatchSpec, str | None]:
    return checked(WatchSpec, **(body | {"image": None})), body.get("image")


def _compiled(questions: Questions, spec: WatchSpec, image: str | None) -> Watch:
    if not spec.has_query:
        if image:
            raise InvalidInput(f"A watch of the kind {spec.kind!r} takes no example picture.")
        return Watch(spec, selection_of(spec.streams, spec.tags, spec.zones), None)
    question = question_of(questions, spec, base64.b64decode(image) if image else None)
    digest = hashlib.sha256(json.dumps([spec.query, spec.description, spec.exclude, image]).encode()).hexdigest()
    return Watch(spec, question.selection, question.probe, digest[:16])
