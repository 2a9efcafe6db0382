"""How kernels are compiled: serial, without the GIL, and cached on disk.

Kernels never allocate; their callers pass in every array. That lets them run without Numba's
reference counting, which would slow both the inner loops and the compiler.

Numba notices a change only in a kernel's own file. After editing a function that other files
inline, delete the `*.nbi` files in `__pycache__`.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from itlviz.kernels.cache_folder import settle_cache_folder

settle_cache_folder()

import numba  # noqa: E402

# The host program may have imported Numba, and so fixed this setting, before the folder was settled.
numba.config.CACHE_DIR = os.environ.get("NUMBA_CACHE_DIR", numba.config.CACHE_DIR)

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, to be merged into them."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
