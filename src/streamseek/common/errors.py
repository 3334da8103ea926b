"""Every error that streamseek raises on purpose. Each message is one line, fit to show a user."""


class StreamseekError(Exception):
    """The root of all streamseek errors."""


class InvalidInput(StreamseekError):
    """A query, source, setting or file cannot be used as given."""


class TooLarge(InvalidInput):
    """Input is past a stated limit."""


class NotAllowed(StreamseekError):
    """This caller may not do that."""


class NotFound(StreamseekError):
    """Nothing has that name."""


class NameTaken(StreamseekError):
    """Something already has that name."""


class Outdated(StreamseekError):
    """What the request relies on has changed meanwhile."""


class Unavailable(StreamseekError):
    """The request is fine, but a part that it needs is not working now."""


class Busy(Unavailable):
    """Too much is being asked at once. Trying again soon will work."""


class MissingExtra(Unavailable):
    """A feature needs packages that the base install leaves out."""

    def __str__(self) -> str:
        from importlib.metadata import requires

        # Naming the packages works however streamseek itself was installed.
        feature, extra = self.args
        lines = (line.partition("; ") for line in requires("streamseek") or [])
        packages = " ".join(f'"{package}"' for package, _, marker in lines if marker == f"extra == '{extra}'")
        return f"{feature} cannot be used without the `{extra}` extra. Run: pip install {packages}"
