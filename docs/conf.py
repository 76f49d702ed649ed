"""The documentation site: `make docs` builds it, and runs the examples in docs/examples."""

import os

import intdim
from sphinx.application import Sphinx

# The examples' output is part of their pages.
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"

project = "intdim"
release = intdim.__version__

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "examples"]
default_role = "py:obj"
myst_heading_anchors = 3

autodoc_typehints = "none"
autodoc_member_order = "bysource"
# One entry may name several attributes, which the default style cannot show.
napoleon_custom_sections = [("Attributes", "params_style")]

sphinx_gallery_conf = {
    "examples_dirs": "examples",
    "gallery_dirs": "gallery",
    "filename_pattern": r"\.py$",
    "within_subsection_order": "FileNameSortKey",
    "abort_on_example_error": True,
    "download_all_examples": False,
    "write_computation_times": False,
}

html_theme = "furo"
html_title = f"intdim {release}"


def setup(app: Sphinx) -> None:
    app.connect("source-read", _list_estimators)


def _list_estimators(app: Sphinx, page: str, source: list[str]) -> None:
    """Fill the estimators' reference from their own declarations."""
    classes = intdim.all_estimators()
    rows = (
        f"| {{class}}`~intdim.{name}` | {cls.traits.needs.name.lower().replace('_', ' ')} "
        f"| {cls().required_neighbors()} | {', '.join(cls.traits.metrics)} "
        f"| {cls.traits.cost.value} |"
        for name, cls in classes.items()
    )
    sections = (f".. autoclass:: intdim.{name}\n" for name in classes)
    source[0] = source[0].replace("ESTIMATOR_ROWS", "\n".join(rows))
    source[0] = source[0].replace("ESTIMATOR_CLASSES", "\n".join(sections))
