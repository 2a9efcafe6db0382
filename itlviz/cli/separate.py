"""`itlviz separate`: recordings in, one WAV for each source out."""

import argparse
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from itlviz.cli.tables import add_table_options, table_options
from itlviz.limits import InputError

if TYPE_CHECKING:
    from itlviz.separation import Recording, Separation

_RESULT = re.compile(r"source-\d+\.wav|sources\.csv", re.IGNORECASE)
_LOWEST_RATE, _STAND_IN_RATE = 100, 8000


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("separate", help="separate recordings into their sounds")
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="audio with 2 to 8 channels in all, or one table"
    )
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="for source-1.wav and the rest"
    )
    parser.add_argument("--sources", type=int, metavar="N", help="how many sounds there are; default: detect")
    parser.add_argument(
        "--mixing", choices=("auto", "instant", "room"), default="auto", help="default: detect"
    )
    parser.add_argument(
        "--method",
        default="auto",
        help="auto (the most accurate), cs-qmi, ed-qmi, shannon, renyi, infomax or fastica; not for rooms",
    )
    parser.add_argument(
        "--sigma", type=float, metavar="S", help="the window, in an output's standard deviations"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    add_table_options(parser, "every column of a table's numbers but time")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")
    parser.set_defaults(command=run)


def run(options: argparse.Namespace) -> None:
    try:
        earlier = _earlier_results(options)
        recording, result = _separate(options)
        written = _write(result, recording, options.out, earlier)
    except OSError as error:
        raise InputError(f"Cannot write to {options.out}: {error.strerror}.") from error
    print(result.verdict.text)
    for note in result.notes:
        print(f"Note: {note}")
    print(f"Wrote {', '.join(written) if len(written) < 10 else f'{len(written)} files'} in {options.out}.")
    before, after = result.before, result.after
    dependence = (
        f"Dependence of the worst pair: CS-QMI {before.qmi:.4f} before and {after.qmi:.4f} after; "
        f"shared detail {before.shared:.0%} before and {after.shared:.0%} after."
    )
    print("\nDetails", *result.details, dependence, sep="\n  ")


def _earlier_results(options: argparse.Namespace) -> list[Path]:
    """The results that this run will replace. It is checked first, so that no long run is wasted."""
    if not options.out.exists():
        return []
    earlier = sorted(path for path in options.out.iterdir() if _RESULT.fullmatch(path.name))
    for path in earlier:
        if path.exists() and any(file.exists() and file.samefile(path) for file in options.files):
            raise InputError(f"{path} is one of the inputs. Choose another folder with --out.")
    if earlier and not options.overwrite:
        raise InputError(
            f"{earlier[0]} already exists. Choose another folder with --out, or add --overwrite."
        )
    return earlier


def _separate(options: argparse.Namespace) -> tuple["Recording", "Separation"]:
    from itlviz.data.audio.channels import read_channels
    from itlviz.separation import separate

    try:
        files = [(file.name, file) for file in options.files]
        recording = read_channels(files, options.columns, table_options(options), _show)
        if options.columns and recording.is_sound:
            raise InputError(f"--columns is for tables, and {options.files[0].name} is audio.")
        settings = {name: getattr(options, name) for name in ("sources", "mixing", "method", "sigma", "seed")}
        return recording, separate(recording, progress=_show, **settings)
    finally:
        _rewrite_line("")


def _write(result: "Separation", recording: "Recording", folder: Path, earlier: list[Path]) -> list[str]:
    """Earlier results go only once every new one is complete, so that a full disk loses nothing."""
    import numpy as np

    from itlviz.data.audio import encode_wav
    from itlviz.data.audio.columns import in_table_rows

    rate = result.rate if recording.is_sound or _LOWEST_RATE <= result.rate <= 1e6 else _STAND_IN_RATE
    names = [f"source-{number}" for number in range(1, result.count + 1)]
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".itlviz-") as draft:
        for name, source in zip(names, result.sources.T, strict=True):
            Path(draft, f"{name}.wav").write_bytes(encode_wav(source, rate))
        if not recording.is_sound:
            rows = in_table_rows(recording, result.sources)
            np.savetxt(Path(draft, "sources.csv"), rows, "%.9g", ",", header=",".join(names), comments="")
        for path in earlier:
            path.unlink()
        return [path.replace(folder / path.name).name for path in sorted(Path(draft).iterdir())]


def _show(fraction: float, text: str) -> None:
    _rewrite_line(f"{text}: {fraction:.0%}")


def _rewrite_line(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text[-70:]:<70}\r", end="", file=sys.stderr, flush=True)
