"""The networks page as an experiment."""

from dataclasses import replace

from itlviz.experiments.networks import report
from itlviz.experiments.networks.diagram import network_diagram, switch_diagram
from itlviz.experiments.networks.input_panel import input_panel
from itlviz.experiments.networks.model import Model
from itlviz.experiments.networks.output_panel import baseline_panel, output_panel
from itlviz.experiments.networks.problem import Problem, painted
from itlviz.experiments.networks.settings import NetworkSettings
from itlviz.experiments.networks.sheets import outputs_sheet, weights_sheet
from itlviz.experiments.networks.sources import open_source
from itlviz.experiments.networks.state import State, advanced, first_state, reread
from itlviz.experiments.shared.edits import Change, Edit
from itlviz.experiments.shared.experiment import Experiment
from itlviz.experiments.shared.picture import CLASS_COLOURS, Picture, View
from itlviz.experiments.shared.resources import Resources
from itlviz.experiments.shared.sheets import Sheet

# The stage's rows, and the diagram's height for each that it takes.
ROWS, SWITCH_ROWS, SMALL_ROWS, ROW_HEIGHT = 14, 2, 4, 36


class NetworkLab(Experiment[NetworkSettings, State]):
    name = "networks"
    path = "/networks"
    title = "Networks"
    order = 2
    invitation = "Press Play: information forces flow back from the outputs and train the network."
    downloads = ("weights", "outputs", "curves")
    settings_type = NetworkSettings

    def start(self, settings: NetworkSettings, resources: Resources) -> State:
        return first_state(Problem.of(open_source(settings, resources), settings), settings)

    def step(self, state: State, settings: NetworkSettings) -> State:
        return advanced(state, settings)

    def edit(self, state: State, settings: NetworkSettings, edits: list[Edit]) -> State:
        source = state.problem.source
        for edit in edits:
            source = source if isinstance(edit, Change) else painted(source, edit, settings)
        if source is state.problem.source:
            return reread(state, settings)
        problem = Problem.of(source, settings)
        if state.step == 0:
            return first_state(problem, settings)
        return reread(replace(state, problem=replace(problem, painted_at=state.step)), settings)

    def halt(self, state: State, settings: NetworkSettings) -> str:
        done = state.step - state.edited >= settings.steps
        return state.trouble or ("Finished." if done else "")

    def scores(self, state: State, settings: NetworkSettings) -> dict[str, float]:
        return report.scores(state, Model(state.problem, settings))

    def draw(self, state: State, settings: NetworkSettings, view: View) -> Picture:
        model, source = Model(state.problem, settings), state.problem.source
        panels = {"inputs": input_panel(state, model), "outputs": output_panel(state, model)}
        large = ["inputs", "outputs"]
        if settings.task == "pursuit" and state.baselines:
            # Here the comparison is the point, and two raw inputs show little.
            panels, large = {"outputs": panels["outputs"]}, ["outputs", "PCA"]
        small = [name for name in state.baselines if name not in large]
        for name, result in state.baselines.items():
            panels[name] = baseline_panel(name, result, model, name in large)
        network_rows = ROWS - SWITCH_ROWS - SMALL_ROWS * bool(small)
        panels["switch"] = switch_diagram(settings.switch)
        panels["network"] = network_diagram(state, model, network_rows * ROW_HEIGHT)
        left = ["switch switch"] * SWITCH_ROWS + ["network network"] * network_rows
        below = [f"{small[0]} {small[-1]}"] * SMALL_ROWS if small else []
        right = [f"{name} {name}" for name in large for _ in range(ROWS // 2)]
        inks = source.class_names if source.paintable else ()
        return Picture(
            panels=panels,
            layout=[" ".join(row) for row in zip(left + below, right, strict=True)],
            narrow_layout=[*right, *below, *left],
            formulas=report.formulas(state, model),
            explanation=settings.job.story,
            notes=report.notes(state, model),
            chosen=dict(source.columns),
            score=report.score_table(state, model),
            charts=report.charts(state, model),
            tools=("add", "brush", "erase") if source.paintable else (),
            inks=list(zip(inks, CLASS_COLOURS, strict=False)),
        )

    def sheet(self, name: str, state: State, settings: NetworkSettings) -> Sheet:
        return (weights_sheet if name == "weights" else outputs_sheet)(state, Model(state.problem, settings))
