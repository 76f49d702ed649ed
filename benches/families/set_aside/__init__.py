"""Families kept for the final scoring of `estimate`. Do not tune anything on them."""

from families.family import Family
from families.set_aside import (
    cells,
    images,
    instruments,
    matrices,
    molecules,
    networks,
    neurons,
    questionnaires,
    spectra,
)

_SUBJECTS = (
    images,
    spectra,
    neurons,
    cells,
    molecules,
    networks,
    matrices,
    questionnaires,
    instruments,
)

FAMILIES: dict[str, Family] = {
    name: family for subject in _SUBJECTS for name, family in subject.FAMILIES.items()
}
