"""Running the exhibits that take tables, and writing tables for them."""

import csv
import io

from itlviz.experiments import find_experiment
from itlviz.experiments.shared.run import Run


def finished(name, **settings):
    exhibit = find_experiment(name)
    parsed = exhibit.settings_type.parse(settings)
    state = Run(exhibit, settings).at(0).state
    while not exhibit.halt(state, parsed):
        state = exhibit.step(state, parsed)
    return state, exhibit.results(state, parsed)


def uploaded(api, **columns):
    lines = [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))]
    return {"data": "table", "table": api.upload("\n".join(lines).encode())}


def last_sheet(api, name, sheet, settings):
    request = {"experiment": name, "sheet": sheet, "settings": settings, "step": find_experiment(name).steps}
    while (response := api.post("/api/sheets", json=request)).status_code == 202:
        pass
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
