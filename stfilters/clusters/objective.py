"""The one function that the clustering objective is made of.

With f(x) = x log x, the mutual information of adjacent classes is, up to constants, the sum of f over the counts of
class bigrams, less its sums over the counts of first classes and of second classes.
"""

import math
from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])

# f of the small counts, which are nearly all.
_TABLE = np.arange(1 << 14) * np.log(np.arange(1 << 14).clip(1))


def compiled(function: Function) -> Function:
    """Compile on first use. Nothing is cached on disk, since the install need not be writable."""
    return cast(Function, numba.njit(function, error_model="numpy"))


@compiled
def x_log_x(x: int) -> float:
    return _TABLE[np.uint64(x)] if x < len(_TABLE) else x * math.log(x)


@compiled
def pooling_gain(x: int, y: int) -> float:
    """How much the sum of f grows when two counts become one. It is 0 if either is."""
    return x_log_x(x + y) - x_log_x(x) - x_log_x(y)
