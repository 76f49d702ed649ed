"""The data sets, the mask and the groups that `intdim profile` reads."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from intdim._io.data_sets import arrays_in, read_labels, with_all_axes
from intdim._io.files import read_files
from intdim._io.folders import Listing
from intdim._io.formats import known_format
from intdim._io.options import Options
from intdim._io.stored import OTHER_FILE, StoredRows
from intdim.cli.inputs import Input, options_of


class DataSetFiles:
    """Each file is a data set, and so is each array in a file of several."""

    def __init__(self, flags: Namespace) -> None:
        self._flags, self._options = flags, options_of(flags)
        listing = Listing.of([Path(name) for name in flags.files])
        beside = {Path(name).resolve() for name in (flags.mask, flags.labels) if name}
        # A folder may hold the mask or the labels too.
        beside -= {Path(name).resolve() for name in flags.files}
        self._files = [path for path in listing.files if path.resolve() not in beside]
        self._skipped_rows: list[int] | None = None
        #: What the files held besides the rows that are measured.
        self.left_out = dict.fromkeys(listing.other_files, OTHER_FILE)
        self.n_skipped_rows = 0
        self.mask = self._read_mask()
        self._labels = self._read_labels()

    def read(self) -> tuple[Any, list[Any] | None]:
        """X and the groups. Of many data sets, only the first two are read at once."""
        data_sets = self._data_sets()
        head = list(islice(data_sets, 2))
        if len(head) == 1 and isinstance(head[0][1], Exception):
            raise head[0][1]
        groups = self._labels
        if groups is not None and self._skipped_rows:
            groups = np.delete(np.array(groups, dtype=object), self._skipped_rows).tolist()
        return head[0][1] if len(head) == 1 else chain(head, data_sets), groups

    def _data_sets(self) -> Iterator[tuple[str, Any]]:
        names = {path: path.name for path in self._files}
        if len(set(names.values())) < len(names):
            names = {path: str(path) for path in self._files}
        skipped = self._flags.mask, self._flags.groups
        mask_shape = None if self.mask is None else self.mask.shape
        for path, name in names.items():
            try:
                for key, stored in arrays_in(path, self._options, skipped, mask_shape):
                    label = name if key is None else key if len(names) == 1 else f"{name}/{key}"
                    yield label, self._data_of(stored)
            except (ValueError, OSError, MemoryError) as error:
                yield name, error

    def _data_of(self, stored: StoredRows) -> Any:
        self.left_out |= stored.left_out
        self.n_skipped_rows += len(skipped := stored.skipped_rows.tolist())
        if self._labels is not None and self._skipped_rows not in (None, skipped):
            raise ValueError("it lacks other rows than the first file, so the labels do not fit")
        self._skipped_rows = skipped
        array = with_all_axes(stored)
        return Input.of(self._flags, stored).X if array is None else array

    def _read_mask(self) -> Any:
        if (name := self._flags.mask) is None:
            return None
        is_file = Path(name).exists() or known_format(Path(name))
        path, key = (name, None) if is_file else (self._files[0], name)
        if key is not None and len(self._files) > 1:
            raise ValueError("with several files, --mask must name a file of its own")
        return np.asarray(read_files([path], Options(key)))

    def _read_labels(self) -> list[Any] | None:
        name = self._flags.groups
        if name is None and self._flags.labels is None:
            return None
        if self._flags.labels is None and len(self._files) > 1:
            raise ValueError("with several files, say which holds the groups with --labels")
        path = self._flags.labels or self._files[0]
        is_data = any(path.resolve() == each.resolve() for each in self._files)
        labels, is_column = read_labels(path, name, self._options if is_data else Options())
        if is_data and is_column:
            self._options = replace(self._options, exclude=[*self._options.exclude, name])
        return labels
