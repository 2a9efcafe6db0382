"""`python -m benchmarks [NAME...]` prints the tables of docs/performance.md and docs/deployment.md."""

import sys
from importlib import import_module

NAMES = (
    "accuracy",
    "estimators",
    "engine",
    "starting",
    "pages",
    "networks",
    "separation",
    "tables",
    "recordings",
    "counting",
    "table_page",
    "load",
    "exports",
)

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name!r}. Choose from {', '.join(NAMES)}.")
    print(f"\n## {name}\n", flush=True)
    import_module(f"benchmarks.{name}").main()
