"""The rows of a benchmark, and the scores that follow from them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from intdim._text import csv_text, markdown_table
from intdim.benchmark._ranking import Ranking, friedman

#: A failed fit is scored as if it had answered 0.
_ERROR_OF_FAILURE = 100.0
# Errors that agree to this many decimals are tied: 1.96 and 2.04 are equally far from 2.
_DECIMALS = 9


class Row(NamedTuple):
    """One estimator on one replicate of one data set."""

    dataset: str
    estimator: str
    replicate: int
    #: The accepted range. Both are the true dimension if that is known.
    low: float
    high: float
    #: None if the fit failed, and then `failure` has the message.
    estimate: float | None
    failure: str = ""
    #: The time of the fit, and of the shared search if it read one.
    seconds: float = 0.0
    search_seconds: float = 0.0
    n_samples: int | None = None
    noise: float = 0.0
    #: The k of a sweep over k.
    n_neighbors: int | None = None

    @property
    def label(self) -> str:
        """The estimator's name, with its k in a sweep."""
        return self.estimator + ("" if self.n_neighbors is None else f" k={self.n_neighbors}")

    @property
    def error(self) -> float:
        """The distance from the truth in percent, as in section 3.2 of the thesis.

        For a range it is the distance from the nearest integer in it, over its midpoint. If the
        ends are not integers, any value between them is accepted.
        """
        if self.estimate is None:
            return _ERROR_OF_FAILURE
        is_integral = self.low % 1 == self.high % 1 == 0
        nearest = round(self.estimate) if is_integral else self.estimate
        accepted = min(max(nearest, self.low), self.high)
        return 200 * abs(self.estimate - accepted) / (self.low + self.high)

    @property
    def is_correct(self) -> bool:
        """Whether the estimate rounds to an accepted dimension."""
        if self.estimate is None:
            return False
        return round(self.low) <= round(self.estimate) <= round(self.high)


@dataclass(frozen=True)
class Cell:
    """The replicates of one estimator on one data set."""

    rows: list[Row]

    @property
    def estimates(self) -> list[float]:
        """Those of the fits that did not fail."""
        return [row.estimate for row in self.rows if row.estimate is not None]

    @property
    def n_failed(self) -> int:
        """The number of fits that failed."""
        return len(self.rows) - len(self.estimates)

    @property
    def mean(self) -> float | None:
        """The mean estimate, or None if every fit failed."""
        return fmean(self.estimates) if self.estimates else None

    @property
    def deviation(self) -> float | None:
        """The estimates' standard deviation, or None if every fit failed."""
        return pstdev(self.estimates) if self.estimates else None

    @property
    def error(self) -> float:
        """The error of the mean estimate in percent. Failures weigh in by their fraction."""
        failed = self.n_failed / len(self.rows)
        error_of_mean = self.rows[0]._replace(estimate=self.mean).error
        return (1 - failed) * error_of_mean + failed * _ERROR_OF_FAILURE

    @property
    def truth(self) -> str:
        """The true dimension or its range, as text."""
        low, high = self.rows[0].low, self.rows[0].high
        return f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"

    def __str__(self) -> str:
        if self.mean is None:
            return "failed"
        return f"{self.mean:.2f}" + f" ({self.n_failed} failed)" * bool(self.n_failed)


class Score(NamedTuple):
    """One estimator over all data sets, which weigh the same whatever their replicates."""

    estimator: str
    #: The mean percentage error: of the replicates' mean estimate, as the thesis has it.
    mpe: float
    #: The same of single estimates, in which scatter does not cancel.
    error_per_replicate: float
    share_correct: float
    #: The mean time of a fit, with the whole of a shared search.
    seconds: float
    n_failed: int


class Results:
    """Tidy `rows`, one for each fit. Results on different data sets can be added together."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = list(rows)
        cells: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in self.rows:
            cells[row.dataset, row.label].append(row)
        for (dataset, label), rows in cells.items():
            if len({row.replicate for row in rows}) < len(rows):
                raise ValueError(f"{label!r} is scored twice on one replicate of {dataset!r}")
        #: The rows by data set and estimator.
        self.cells = {key: Cell(rows) for key, rows in cells.items()}
        self.datasets = list(dict.fromkeys(dataset for dataset, _ in cells))
        self.estimators = list(dict.fromkeys(label for _, label in cells))

    def __add__(self, other: "Results") -> "Results":
        return Results(self.rows + other.rows)

    def __repr__(self) -> str:
        return f"Results({len(self.rows)} fits, {len(self.failures)} failed)"

    def __str__(self) -> str:
        return self.to_markdown()

    @property
    def failures(self) -> list[Row]:
        """The rows of the fits that failed."""
        return [row for row in self.rows if row.estimate is None]

    def _column(self, estimator: str) -> list[Cell]:
        for dataset in self.datasets:
            if (dataset, estimator) not in self.cells:
                raise ValueError(f"{estimator!r} was not run on {dataset!r}, so it has no score")
        return [self.cells[dataset, estimator] for dataset in self.datasets]

    def score(self, estimator: str) -> Score:
        """One estimator's scores. A failed fit counts as an error of 100%."""
        cells = self._column(estimator)

        def mean(attribute: str) -> float:
            return fmean(fmean(getattr(row, attribute) for row in cell.rows) for cell in cells)

        return Score(
            estimator,
            mpe=fmean(cell.error for cell in cells),
            error_per_replicate=mean("error"),
            share_correct=mean("is_correct"),
            seconds=mean("seconds") + mean("search_seconds"),
            n_failed=sum(cell.n_failed for cell in cells),
        )

    def scores(self) -> list[Score]:
        """Each estimator's scores, the least MPE first."""
        return sorted(map(self.score, self.estimators), key=lambda score: score.mpe)

    def friedman(self) -> Ranking:
        """Rank the mean estimates by their distance from the truth, or from its midpoint.

        An estimator that failed on any replicate of a data set ranks last there.
        """

        def distance(cell: Cell) -> float:
            midpoint = (cell.rows[0].low + cell.rows[0].high) / 2
            if cell.n_failed:
                return math.inf
            return round(abs(fmean(cell.estimates) - midpoint), _DECIMALS)

        return friedman({name: list(map(distance, self._column(name))) for name in self.estimators})

    def to_records(self) -> list[dict[str, Any]]:
        """The rows as dicts, each with its `error`. Any data frame library reads them."""
        return [{**row._asdict(), "error": row.error} for row in self.rows]

    def to_frame(self) -> Any:
        """The records as a pandas data frame. It needs ``pip install pandas``."""
        import pandas

        return pandas.DataFrame(self.to_records())

    def to_csv(self, path: str | PathLike[str] | None = None) -> str:
        """The records as CSV text, which is also written to `path` if there is one."""
        text = csv_text([*Row._fields, "error"], [[*row, row.error] for row in self.rows])
        if path is not None:
            Path(path).write_text(text, encoding="utf-8", newline="")
        return text

    def to_markdown(self) -> str:
        """A table of the mean estimates, with the scores below them."""
        columns = [self._column(estimator) for estimator in self.estimators]
        lines = [
            [dataset, cells[0].truth, *cells]
            for dataset, *cells in zip(self.datasets, *columns, strict=True)
        ]
        scores = list(map(self.score, self.estimators))
        for title, template in {
            "MPE": "{0.mpe:.2f}",
            "error per replicate": "{0.error_per_replicate:.2f}",
            "correct": "{0.share_correct:.0%}",
            "seconds": "{0.seconds:.2g}",
            "failed": "{0.n_failed}",
        }.items():
            lines.append([title, "", *map(template.format, scores)])
        return markdown_table(["data set", "d", *self.estimators], lines)
