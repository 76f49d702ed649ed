"""Every test that is known to fail, by name, with what it raises and why.

Each is a strict expected failure: the suite fails if it passes, or raises something else.
"""

EXPECTED_FAILURES = {
    "test_no_silent_cap[ABID]": (
        AssertionError,
        "in a 20-dimensional Gaussian all neighbours lie inwards, which it reads as 6",
    ),
    "test_no_silent_cap[ECap]": (
        AssertionError,
        "20 neighbours cannot show over 12.7 dimensions: at_bound_ says when that binds",
    ),
    "test_no_silent_cap[EDP]": (AssertionError, "the published formula never exceeds log2(k + 1)"),
    "test_no_silent_cap[PackingNumbers]": (
        AssertionError,
        "2500 points leave wide gaps in a 20-dimensional packing: it reads 6",
    ),
    "test_no_silent_cap[Simplicial]": (
        AssertionError,
        "in 20 dimensions a point lies outside its neighbours' hull: it reads 7",
    ),
    "test_no_silent_cap[TensorVoting]": (
        ValueError,
        "it refuses data of more than about 6 dimensions",
    ),
    "test_any_numeric_type[TensorVoting-bool]": (
        ValueError,
        "it refuses the booleans: corners of a cube have no tangent space",
    ),
    "test_a_grid_is_read_right_or_refused[EDP]": (
        AssertionError,
        "the published formula reads any 3-dimensional set as 2, with or without ties",
    ),
    "test_the_answer_is_that_of_the_signal[unequal noise-0]": (
        AssertionError,
        "a known miss: the sheet reads as the 3 directions that it spans, in 1 to 3",
    ),
    "test_the_answer_is_the_peer_s[scikit-dimension-MiND_ML-fractional-M7]": (
        AssertionError,
        "the peer's optimiser stops at its start, 2, though its own likelihood peaks at 1.88",
    ),
}
