"""Sets itlviz up in `.venv` and opens it, on any system with Python 3.11 or later.

python3 scripts/start.py [itlviz's arguments]    the app, or any other `itlviz` command
python3 scripts/start.py test [pytest's]         the tests, browser included
python3 scripts/start.py lint                    ruff, mypy, the import layers, ESLint and Prettier
python3 scripts/start.py benchmark [NAME...]     the benchmarks, beside their peers
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {"test": "[test,cluster]", "lint": "[lint,cluster]", "benchmark": "[test,cluster,benchmark]"}


def run(program: str, *arguments: str, folder: "Path | None" = ROOT) -> None:
    status = subprocess.call([str(PROGRAMS / program), *arguments], cwd=folder)
    if status:
        sys.exit(status)


def install(extras: str) -> None:
    """Runs pip only when the pins have changed, so that later starts need no internet."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    done = ENVIRONMENT / f"installed-{hashlib.sha256(pins + extras.encode()).hexdigest()[:16]}"
    if done.exists():
        return
    print(f"Installing itlviz{extras} into {ENVIRONMENT}. This happens once.", flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run(
        "python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--constraint",
        "constraints.txt",
        "--editable",
        f".{extras}",
    )
    done.touch()


def install_browser() -> None:
    """The tests take `chromium` from the PATH, and otherwise Playwright's own."""
    if shutil.which("chromium"):
        return
    if shutil.which("apt-get") and os.geteuid() == 0 and "ID=debian" in Path("/etc/os-release").read_text():
        subprocess.check_call(["apt-get", "update", "-qq"])
        subprocess.check_call(["apt-get", "install", "-y", "-qq", "chromium"])
    else:
        run("python", "-m", "playwright", "install", "--with-deps", "chromium")


def lint_javascript() -> None:
    npm = shutil.which("npm") or sys.exit("Linting JavaScript needs Node.js 18.18 or later, with npm.")
    pins = hashlib.sha256((ROOT / "package-lock.json").read_bytes()).hexdigest()[:16]
    done = ROOT / "node_modules" / f"installed-{pins}"
    if not done.exists():
        run(npm, "ci", "--no-audit", "--no-fund")
        done.touch()
    run(npm, "run", "--silent", "lint")


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an old Python meets first.
        sys.exit("itlviz needs Python 3.11 or later.")
    task = arguments[0] if arguments else ""
    install(EXTRAS.get(task, ""))
    if task == "test":
        install_browser()
        run("python", "-m", "pytest", *arguments[1:])
    elif task == "lint":
        run("ruff", "check")
        run("ruff", "format", "--check")
        run("mypy")
        run("lint-imports")
        lint_javascript()
    elif task == "benchmark":
        install_browser()
        run("python", "-m", "benchmarks", *arguments[1:])
    else:
        run("itlviz", *arguments, folder=None)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
