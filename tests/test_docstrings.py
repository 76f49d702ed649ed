"""Docstrings give each parameter an entry of its own, with its default."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import intdim
import pytest
from intdim import benchmark, datasets, plot

from tests.helpers import parameter_entries

FUNCTIONS = (
    "estimate",
    "compare",
    "scale_curve",
    "local_dimension",
    "neighbor_graph",
    "open_rows",
    "profile",
    "difference",
    "Reference",
)


def spelled(default):
    return f'"{default}"' if isinstance(default, str) else repr(default)


@pytest.mark.parametrize("name", [*intdim.all_estimators(), *FUNCTIONS])
def test_each_parameter_has_an_entry_with_its_default(name):
    """The form is `name : type, default=value`, or `name : type` where there is no default."""
    public = getattr(intdim, name)
    expected = {
        parameter.name: None if parameter.default is parameter.empty else spelled(parameter.default)
        for parameter in inspect.signature(public).parameters.values()
    }
    entries = parameter_entries(public)
    matches = [re.fullmatch(r"(\w+) : (?!default=).+?(?:, default=(.+))?", e) for e in entries]
    assert [entry for entry, match in zip(entries, matches, strict=True) if not match] == []
    assert dict(match.groups() for match in matches) == expected
    assert len(entries) == len(expected)


def test_no_placeholder_is_left():
    modules = (intdim, benchmark, datasets, plot)
    public = [getattr(module, name) for module in modules for name in module.__all__]
    public += [intdim.Estimator.fit, intdim.NeighborGraph.from_arrays]
    assert [each for each in public if re.search(r"(?m)^\s*\{\w", each.__doc__ or "")] == []


def test_estimators_work_without_docstrings():
    code = "import intdim; intdim.all_estimators(); intdim.estimate(intdim.datasets.make('M7').X)"
    subprocess.run([sys.executable, "-OO", "-c", code], check=True)


@pytest.mark.parametrize(
    "page", ["estimate.md", "rows.md", "many.md", "new-rows.md", "architecture.md"]
)
def test_the_manual_s_examples_print_what_they_show(page):
    text = (Path(__file__).parents[1] / "docs" / page).read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0
    assert failed == 0
