"""Reading files: text tables of 100 MB beside pandas, and a sampled estimate from each format.

Each reading runs in a process of its own, so that its peak memory can be told.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from timing import print_header, print_row, seconds

ROUNDS = 5
#: For each table: its values, how pandas writes it, and what pandas must be told to read it.
TABLES = {
    "170,000 x 30, 17 digits": (lambda rng: rng.normal(size=(170_000, 30)), {}, {}),
    "the same with decimal commas": (
        lambda rng: rng.normal(size=(170_000, 30)),
        {"sep": ";", "decimal": ","},
        {"sep": ";", "decimal": ","},
    ),
    "850,000 x 12, 6 decimals, an index, CRLF": (
        lambda rng: rng.normal(size=(850_000, 12)).round(6),
        {"index": True, "lineterminator": "\r\n"},
        {"index_col": 0},
    ),
    "2,600,000 x 2": (lambda rng: rng.normal(size=(2_600_000, 2)), {}, {}),
    "12,000 x 768, float32": (lambda rng: rng.standard_normal((12_000, 768), np.float32), {}, {}),
    "counts, 2500 x 20,000": (lambda rng: rng.poisson(0.5, (2500, 20_000)), {}, {}),
}


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """The seconds, and the process's peak in MB."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def read_with_intdim(path: Path) -> tuple[float, float]:
    from intdim import open_rows

    warnings.simplefilter("ignore")
    return measure(lambda: open_rows(path).load())


def read_with_pandas(path: Path, settings: dict[str, object]) -> tuple[float, float]:
    import pandas as pd

    return measure(partial(pd.read_csv, path, **settings))


def write_table(path: Path, name: str) -> str:
    import pandas as pd

    draw, settings, _ = TABLES[name]
    frame = pd.DataFrame(draw(np.random.default_rng(0))).add_prefix("x")
    frame.to_csv(path, **{"index": False, **settings})
    return pd.__version__


def apart(work: Callable[..., object], *arguments: object) -> object:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def text(folder: Path) -> None:
    print_header("table", "size", "intdim", "pandas", "time ratio", "memory ratio")
    for name, (*_, settings) in TABLES.items():
        version = apart(write_table, path := folder / "table.csv", name)
        rounds = [
            [apart(read_with_intdim, path), apart(read_with_pandas, path, settings)]
            for _ in range(ROUNDS)
        ]
        ours, theirs = np.min(rounds, axis=0)
        cells = (f"{seconds(time)}, {peak:.0f} MB" for time, peak in (ours, theirs))
        ratios = (f"{ratio:.2f}" for ratio in ours / theirs)
        print_row([name, f"{path.stat().st_size / 1e6:.0f} MB", *cells, *ratios])
    print(f"\npandas {version}")


def write_formats(folder: Path) -> None:
    import h5py
    import pyarrow as pa
    import pyarrow.parquet as pq
    import zarr

    rng = np.random.default_rng(0)
    X = np.tanh(rng.standard_normal((10**6, 8), np.float32) @ rng.normal(0, 0.3, (8, 128)))
    np.save(folder / "rows.npy", X := X.astype(np.float32))
    vectors = pa.FixedSizeListArray.from_arrays(X.ravel(), X.shape[1])
    pq.write_table(pa.table({"v": vectors}), folder / "vectors.parquet")
    pq.write_table(pa.table({f"x{j}": x for j, x in enumerate(X.T)}), folder / "columns.parquet")
    with h5py.File(folder / "gzip.h5", "w") as file:
        file.create_dataset("X", data=X, compression="gzip", compression_opts=1)
    zarr.save(str(folder / "rows.zarr"), X)


def estimate_from(path: Path) -> tuple[float, float]:
    from intdim import estimate, open_rows

    return measure(lambda: estimate(open_rows(path)))


def formats(folder: Path) -> None:
    apart(write_formats, folder)
    print_header("estimate on 10^6 x 128", "time", "peak memory")
    for path in sorted(folder.iterdir()):
        time, peak = apart(estimate_from, path)
        print_row([path.name, seconds(time), f"{peak:.0f} MB"])


def main() -> None:
    parts = {part.__name__: part for part in (text, formats)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
