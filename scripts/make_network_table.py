"""Write Auto's networks, python/intdim/_tables/networks.npz. It needs the group `training`.

It measures random data sets, and trains networks to pick the true dimension among the candidates.
Each stage is kept in a folder of the cache, so a run that is stopped goes on where it was. After a
change to the code, delete the folders from that stage on: examples, cases, members.
"""

import argparse
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from labels import Case, Names, cases_of
from simulation.draw import MIXTURE
from simulation.examples import examples_of_batch
from tqdm import tqdm
from training import Inputs, Plan, train

BATCH_SIZE = 25
BATCHES = [
    (kind, start) for kind, share in MIXTURE.items() for start in range(0, share.count, BATCH_SIZE)
]
PLANS = {"shapes": Plan(4, 128, 14), "radii": Plan(2, 48, 4), "ranks": Plan(2, 32, 10)}
TABLE = Path(__file__).parents[1] / "python/intdim/_tables/networks.npz"


def cached(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"{path.name}.part")
        unfinished.write_bytes(pickle.dumps(make()))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())


def batch_of_cases(cache: Path, kind: str, start: int) -> dict[str, tuple[Names, list[Case]]]:
    def examples() -> Any:
        return examples_of_batch(kind, start, start + BATCH_SIZE)

    name = f"{kind}.{start}"
    return cached(
        cache / "cases" / name, lambda: cases_of(cached(cache / "examples" / name, examples))
    )


def prepare(cache: Path, kind: str, start: int) -> None:
    batch_of_cases(cache, kind, start)


def all_cases(cache: Path, network: str) -> tuple[list[Case], Inputs, Inputs]:
    """The cases for one kind of input, and the statistics of their summaries and tables."""
    cases = []
    for batch in BATCHES:
        if found := batch_of_cases(cache, *batch).get(network):
            names = found[0]
            cases += found[1]
    summaries = np.array([case.summary for case in cases])
    tables = np.concatenate([case.table for case in cases[::5]])
    return cases, Inputs.of(names.summary, summaries), Inputs.of(names.table, tables)


def member(cache: Path, network: str, index: int) -> dict[str, np.ndarray]:
    path = cache / "members" / f"{network}.{index}"
    return cached(path, lambda: train(*all_cases(cache, network), PLANS[network], index))


def entries(cache: Path, network: str) -> dict[str, np.ndarray]:
    """All that the table holds for one kind of input."""
    indices = range(PLANS[network].n_members)
    members = Parallel(-1)(delayed(member)(cache, network, index) for index in indices)
    found = {layer: np.array([each[layer] for each in members], np.float16) for layer in members[0]}
    cases, summary, table = all_cases(cache, network)
    for part, inputs in {"summary": summary, "table": table}.items():
        found |= {f"{part}.names": inputs.names, f"{part}.statistics": inputs.statistics}
    prototypes, reach = summary.prototypes(np.array([case.summary for case in cases]))
    found |= {"prototypes": prototypes.astype(np.float16), "reach": reach}
    return {f"{network}/{key}": values for key, values in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder outside the repository")
    cache = parser.parse_args().cache
    Parallel(-1)(delayed(prepare)(cache, *batch) for batch in tqdm(BATCHES))
    table = {}
    for network in PLANS:
        table |= entries(cache, network)
    np.savez_compressed(TABLE, **table)


if __name__ == "__main__":
    main()
