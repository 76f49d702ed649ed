"""Checks of parameters. A check takes a name and a value, and raises if the value is wrong."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from intdim._types import Seed

Check: TypeAlias = Callable[[str, Any], None]

# Larger counts would overflow on their way to Rust.
_LARGEST_INTEGER = 2**62


@dataclass(frozen=True)
class Given:
    """A check that depends on earlier parameters. `make` builds it from their owner."""

    make: Callable[[Any], Check]


def check_fields(owner: Any) -> None:
    """Check each field of a dataclass that is annotated with a check."""
    for field in fields(owner):
        for check in getattr(field.type, "__metadata__", ()):
            run = check.make(owner) if isinstance(check, Given) else check
            run(field.name, getattr(owner, field.name))


def changed_settings(owner: Callable[..., Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The arguments that are not the defaults of a function or class."""
    parameters = inspect.signature(owner).parameters
    return {
        name: value
        for name, value in settings.items()
        if not np.array_equal(value, parameters[name].default)
    }


def integer(minimum: int, maximum: int = _LARGEST_INTEGER) -> Check:
    """An integer in a closed range."""

    def check(name: str, value: Any) -> None:
        if not isinstance(value, Integral) or isinstance(value, bool):
            raise TypeError(f"{name} must be an integer, not {value!r}")
        if int(value) < minimum:
            raise ValueError(f"{name} must be at least {minimum}, not {value}")
        if int(value) > maximum:
            raise ValueError(f"{name} must be at most {maximum}, not {value}")

    return check


def number(minimum: float, maximum: float = math.inf, *, exclusive: bool = False) -> Check:
    """A finite number in a closed range, or in an open one if `exclusive`."""

    def check(name: str, value: Any) -> None:
        if not isinstance(value, Real) or isinstance(value, bool):
            raise TypeError(f"{name} must be a number, not {value!r}")
        is_inside = math.isfinite(value) and minimum <= float(value) <= maximum
        if not is_inside or (exclusive and value in (minimum, maximum)):
            opening, closing = "()" if exclusive else "[)" if maximum == math.inf else "[]"
            raise ValueError(
                f"{name} must lie in {opening}{minimum:g}, {maximum:g}{closing}, not {value}"
            )

    return check


def one_of(*choices: str) -> Check:
    """One of some names."""

    def check(name: str, value: Any) -> None:
        if not (isinstance(value, str) and value in choices):
            listed = ", ".join(map(repr, choices))
            raise ValueError(f"{name} must be one of {listed}, not {value!r}")

    return check


def optional(check: Check) -> Check:
    """None, or what `check` allows."""
    return lambda name, value: None if value is None else check(name, value)


def boolean(name: str, value: Any) -> None:
    """True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")


def as_seed(random_state: Seed) -> int:
    """The integer that seeds every random stream of one computation."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**62, dtype=np.int64))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**62))
    integer(0, 2**64 - 1)("random_state", random_state)
    return int(random_state)
