"""The package's own errors and warnings."""


class DataWarning(UserWarning):
    """There is an answer, but something in the data makes it doubtful.

    To stop at such data, use ``warnings.simplefilter("error", intdim.DataWarning)``.
    """


class RowError(ValueError):
    """An error about one row, which a reader of blocks can renumber."""

    def __init__(self, before: str, row: int, after: str) -> None:
        super().__init__(before, row, after)
        self.before, self.row, self.after = before, row, after

    def __str__(self) -> str:
        return f"{self.before}row {self.row}{self.after}"
