"""How kernels are compiled: serial, without the GIL, and cached on disk.

Kernels never allocate; their callers pass in every array. That lets them run without Numba's
reference counting, which would slow both the inner loops and the compiler. That option and the three
attributes replaced below are private to Numba, so check them when its version moves.
"""

import gc
import hashlib
import logging
import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

from itlviz.kernels.cache_folder import settle_cache_folder

settle_cache_folder()

numba: Any = import_module("numba")  # Only now; and untyped, as its stubs lack the options used here.

event: Any = import_module("numba.core.event")

# The host program may have imported Numba, and so fixed this setting, before the folder was settled.
numba.config.CACHE_DIR = os.environ.get("NUMBA_CACHE_DIR", numba.config.CACHE_DIR)

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES_DIGEST = hashlib.sha256(
    b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py"))))
).digest()
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


@cache
def _say_why() -> None:
    logging.getLogger("itlviz").warning("itlviz is compiling its kernels for this computer. It does so once.")


class _Watcher(event.Listener):
    """Explains the wait, and pauses the garbage collector, which would add a tenth to it."""

    outermost: Any = None  # Numba compiles on one thread at a time, and callees within their callers.

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith(__package__):
            _say_why()
            if gc.isenabled():
                gc.disable()
                self.outermost = compiling.data["dispatcher"]

    def on_end(self, compiled: Any) -> None:
        if compiled.data["dispatcher"] is self.outermost:
            self.outermost = None
            gc.enable()


event.register("numba:compile", _Watcher())


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    compiled = _dispatcher(function, cache=True, nogil=True)
    # Numba watches only the kernel's own file, and would miss a change in what it inlines from others.
    index = compiled._cache._cache_file
    index._source_stamp = (index._source_stamp, _SOURCES_DIGEST)
    # The public method first imports the whole compiler, for half a second. Cached kernels need none of it.
    compiled._cache.load_overload = compiled._cache._load_overload
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, to be merged into them."""
    return cast(Function, _dispatcher(function, forceinline=True, no_cpython_wrapper=True))


def _dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    compiled = numba.njit(**options, **_OPTIONS)(function)
    # Numba would compile it again for each constant argument. LLVM folds them anyway, once it is inlined.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(numba.types.unliteral, args)), kws)
    return compiled
