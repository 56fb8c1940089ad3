"""Orderings of a few hundred numbers: the results of NumPy's stable sorts, several times sooner.

NumPy's plain sort is vectorised but not stable. With its index in each key's low bits, no two keys tie.
"""

import numpy as np

from robolab_ros.arrays import Floats, Ints


def stable_order(values: Floats) -> Ints:
    """`np.argsort(values, kind="stable")`."""
    bits = len(values).bit_length()
    keys = (values.view(np.int64) >> bits << bits) | np.arange(len(values))
    keys.sort()
    nearly = keys & (1 << bits) - 1
    # The packing hid the last digits, and a stable sort of what is nearly in order is quick.
    order: Ints = nearly.take(values.take(nearly).argsort(kind="stable"))
    return order


def first_of_each(codes: Ints) -> Ints:
    """Where each code first occurs, in rising order. Codes are random, so their top bits can be spared."""
    bits = len(codes).bit_length()
    keys = (codes << bits) | np.arange(len(codes))
    keys.sort()
    is_first = np.empty(len(keys), dtype=np.bool_)
    is_first[:1] = True
    codes = keys >> bits
    np.not_equal(codes[1:], codes[:-1], out=is_first[1:])
    places: Ints = keys[is_first] & (1 << bits) - 1
    places.sort()
    return places
