"""Exports Peterson and Barney's vowels from Praat to itlviz/data/vowels.csv.

G. E. Peterson and H. L. Barney, "Control methods used in a study of the vowels", Journal of the
Acoustical Society of America 24 (1952), as distributed with Praat by Paul Boersma and David Weenink.

    pip install praat-parselmouth==0.4.7
    python scripts/export_vowels.py
"""

import io
from pathlib import Path

import polars as pl
from parselmouth.praat import call

TARGET = Path(__file__).resolve().parent.parent / "itlviz" / "data" / "vowels.csv"
# Praat's code for each vowel, and the word in which the speakers said it.
WORDS = {
    "iy": "heed",
    "ih": "hid",
    "eh": "head",
    "ae": "had",
    "aa": "hod",
    "ao": "hawed",
    "uh": "hood",
    "uw": "who'd",
    "ah": "hud",
    "er": "heard",
}


def main() -> None:
    listing = call(call("Create formant table (Peterson & Barney 1952)"), "List", False)
    table = pl.read_csv(io.StringIO(listing), separator="\t")
    table.select("F0", "F1", "F2", "F3", vowel=pl.col("Vowel").replace_strict(WORDS)).write_csv(TARGET)
    print(f"Wrote {len(table):,} vowels to {TARGET}")


if __name__ == "__main__":
    main()
