"""What an experiment returns."""

from dataclasses import dataclass
from typing import Literal

from streamseek.research.evaluation.metrics.bootstrap import Estimate


@dataclass(frozen=True)
class Finding:
    """A row of estimates for each method. As a plot, the columns are the x axis."""

    title: str
    note: str
    columns: list[str] | list[float]
    rows: dict[str, list[Estimate]]
    form: Literal["table", "lines", "bars"] = "table"
    axes: tuple[str, str] = ("", "")
