"""Held-out families that resemble measurements, half of them with realistic noise."""

from families.family import Family
from families.set_aside import biology, images, models, physics, questionnaires

FAMILIES: dict[str, Family] = {
    name: family
    for subject in (images, physics, biology, models, questionnaires)
    for name, family in subject.FAMILIES.items()
}
