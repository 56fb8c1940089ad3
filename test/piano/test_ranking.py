"""The fingering search's quick orderings, against NumPy's own."""

import numpy as np
import pytest

from robolab_ros.piano._planning.ranking import first_of_each, stable_order

LENGTHS = [0, 1, 2, 255, 256, 1320]


@pytest.mark.parametrize("length", LENGTHS)
def test_ties_keep_their_order_and_the_last_digit_counts(length):
    rng = np.random.default_rng(length)
    values = rng.choice([-2.5, 0.0, 0.1, 7.0, 400.0], length) * (1 + 2.0**-52 * rng.integers(0, 3, length))
    assert stable_order(values).tolist() == np.argsort(values, kind="stable").tolist()


@pytest.mark.parametrize("length", LENGTHS)
def test_the_first_of_each_code_is_found(length):
    rng = np.random.default_rng(length)
    codes = rng.choice(rng.integers(0, 2**60, 1 + length // 3), length)
    assert first_of_each(codes).tolist() == sorted(np.unique(codes, return_index=True)[1].tolist())
