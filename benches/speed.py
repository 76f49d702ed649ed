"""Print the tables of docs/performance.md. Each comes from a script, in a process of its own."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

TABLES = {
    "search": ["search.py"],
    "cliffs": ["cliffs.py"],
    "settings": ["search_settings.py"],
    "choice": ["search_choice.py"],
    "approximate": ["search_approximate.py", "50000"],
    "sampled": ["large.py", "disk", "estimate", "cluster"],
    "files": ["files.py"],
    "fits": ["estimators.py"],
    "many": ["many.py"],
    "agreement": ["agreement.py", "scikit-dimension"],
    "functions": ["functions.py", "--limit", "6"],
}
#: They would tie a peer's BLAS to the kernels of another processor.
UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), help=", ".join(TABLES))
    names = parser.parse_args().tables
    if unknown := set(names) - set(TABLES):
        parser.error(f"there is no table {unknown.pop()!r}")
    environment = {name: value for name, value in os.environ.items() if name not in UNSET}
    for name in names:
        script, *arguments = TABLES[name]
        print(f"\n## {name}", flush=True)
        command = [sys.executable, Path(__file__).with_name(script), *arguments]
        subprocess.run(command, env=environment, check=True)


if __name__ == "__main__":
    main()
