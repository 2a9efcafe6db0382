"""Where Numba keeps compiled kernels. Numba unpickles what it finds there, so it must be private."""

import atexit
import os
import shutil
import stat
import tempfile
from pathlib import Path

from platformdirs import user_cache_path


def settle_cache_folder() -> None:
    """Set NUMBA_CACHE_DIR unless the user has, or the folder beside the source will do."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    if _is_writable(Path(chosen) if chosen else Path(__file__).parent / "__pycache__"):
        return
    os.environ["NUMBA_CACHE_DIR"] = str(private_folder())


def private_folder() -> Path:
    """A writable folder of this user's alone, one that outlives the process if there is any."""
    user = os.getuid() if hasattr(os, "getuid") else "user"
    home = user_cache_path("itlviz-kernels", appauthor=False)
    for folder in (home, Path(tempfile.gettempdir()) / f"itlviz-kernels-{user}"):
        if folder.is_absolute() and _is_writable(folder, mode=0o700) and _is_private(folder):
            return folder
    fresh = tempfile.mkdtemp(prefix="itlviz-kernels-")
    atexit.register(shutil.rmtree, fresh, ignore_errors=True)
    return Path(fresh)


def _is_writable(folder: Path, mode: int = 0o755) -> bool:
    try:
        folder.mkdir(mode=mode, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _is_private(folder: Path) -> bool:
    if not hasattr(os, "getuid"):
        return True  # Windows gives each user a temporary folder of their own.
    status = folder.lstat()
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o022
