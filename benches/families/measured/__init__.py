"""Families that resemble measurements, half of them with realistic noise."""

from families.family import Family
from families.measured import (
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
