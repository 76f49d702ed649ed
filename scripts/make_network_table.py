"""Write Auto's networks, python/intdim/_tables/networks.npz. It needs the group `training`.

It measures random data sets, and trains networks to pick the true dimension among the candidates.
Both are kept in a cache, so a run that is stopped goes on where it was. Empty the cache after any
change to the code.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from joblib import Memory, Parallel, delayed
from labels import Case, Names, cases_of
from simulation.examples import examples_of_batch
from tqdm import tqdm
from training import Inputs, train

N_BATCHES, SETS_PER_BATCH = 600, 100
#: For each kind of input: the number of networks, their width, and the passes over the examples.
PLANS = {"shapes": (4, 128, 20), "radii": (2, 48, 8), "ranks": (2, 32, 8)}
#: The statistics of the candidates' features come from about so many cases.
N_CASES_FOR_STATISTICS = 6000
TABLE = Path(__file__).parents[1] / "python/intdim/_tables/networks.npz"


def train_member(name: str, member: int, cases: list[Case], *inputs: Inputs) -> dict:
    torch.set_num_threads(1)
    return train(cases, *inputs, *PLANS[name][1:], member)


def entries(name: str, names: Names, cases: list[Case], memory: Memory) -> dict[str, np.ndarray]:
    """All that the table holds for one kind of input."""
    summaries = np.array([case.summary for case in cases])
    some = cases[:: max(1, len(cases) // N_CASES_FOR_STATISTICS)]
    summary = Inputs.of(names.summary, summaries)
    table = Inputs.of(names.table, np.concatenate([case.table for case in some]))

    @memory.cache
    def member(name: str, index: int) -> dict:
        return train_member(name, index, cases, summary, table)

    members = Parallel(-1, prefer="threads")(delayed(member)(name, i) for i in range(PLANS[name][0]))
    found = {layer: np.array([each[layer] for each in members], np.float16) for layer in members[0]}
    for part, inputs in {"summary": summary, "table": table}.items():
        found |= {f"{part}.names": inputs.names, f"{part}.statistics": inputs.statistics}
    prototypes, reach = summary.prototypes(summaries)
    found |= {"prototypes": prototypes.astype(np.float16), "reach": reach}
    return {f"{name}/{key}": values for key, values in found.items()}


def cases_of_batch(batch: int, memory: Memory) -> dict[str, tuple[Names, list[Case]]]:
    return cases_of(memory.cache(examples_of_batch)(batch, SETS_PER_BATCH))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder outside the repository")
    memory = Memory(parser.parse_args().cache, verbose=0)
    tasks = (delayed(cases_of_batch)(batch, memory) for batch in range(N_BATCHES))
    batches = list(tqdm(Parallel(-1, return_as="generator")(tasks), total=N_BATCHES))
    table = {}
    for name in PLANS:
        cases = [case for batch in batches for case in batch[name][1]]
        table |= entries(name, batches[0][name][0], cases, memory)
    np.savez_compressed(TABLE, **table)


if __name__ == "__main__":
    main()
