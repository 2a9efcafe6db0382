// The buttons and timeline around the stage.

import { setText } from "./elements.js";

const TIMELINE_STRIDE = 200;

export class Transport {
  constructor(player) {
    this.player = player;
    const find = (selector) => player.element.querySelector(selector);
    // A plain input, because it moves at every frame and Dash's slider is too slow for that.
    this.timeline = Object.assign(document.createElement("input"), {
      type: "range",
      min: 0,
      value: 0,
      ariaLabel: "Step",
      title: "Drag to any step of the run",
    });
    find("#timeline").replaceChildren(this.timeline);
    this.playButton = find('[data-action="play"]');
    this.travelButtons = { undoable: find('[data-action="undo"]'), redoable: find('[data-action="redo"]') };
    this.cancelButton = find('[data-action="cancel"]');
    this.stepCount = find("#step-count");
    find("#speed").value = "1";

    const { clock, pointer } = player;
    const actions = {
      play: () => (clock.playing ? player.pause() : player.play()),
      step: () => player.seek(clock.step + 1),
      back: () => player.seek(clock.step - 1),
      skip: () => player.stage.element.focus(),
      compare: () => player.comparison.toggle(),
      reset: () => (player.pause(), player.restart({})),
      cancel: () => player.session.cancel(),
      undo: () => player.travel("undoable"),
      redo: () => player.travel("redoable"),
      clear: () => pointer.clear(),
      deselect: () => player.look(() => ({ selected: null })),
      "zoom-in": () => pointer.zoom(1.5),
      "zoom-out": () => pointer.zoom(1 / 1.5),
      "zoom-reset": () => player.lookAtWhole(),
    };
    player.on(player.element, "click", (event) => {
      const { action, tool } = event.target.closest("button")?.dataset ?? {};
      if (tool) pointer.choose(tool);
      actions[action]?.();
    });
    player.on(this.timeline, "input", () => player.seek(this.timeline.valueAsNumber));
    player.on(find("#speed"), "change", (event) => (clock.multiple = Number(event.target.value)));
    player.on(window, "keydown", ({ key, target }) => {
      if (key === "Escape" && !target.closest("dialog") && player.view.selected !== null) actions.deselect();
    });
  }

  show() {
    const { clock, log } = this.player;
    const ended = clock.reached > 0 && this.player.haltAt(clock.reached);
    const end = ended ? clock.reached : TIMELINE_STRIDE * (1 + Math.floor(clock.reached / TIMELINE_STRIDE));
    if (Number(this.timeline.max) !== end) this.timeline.max = end;
    if (this.timeline.valueAsNumber !== clock.step) this.timeline.value = clock.step;
    const working = Boolean(this.player.session.flight?.long);
    if (this.cancelButton.hidden === working) this.cancelButton.hidden = !working;
    setText(this.stepCount, `step ${clock.step}`);
    setText(this.playButton, clock.playing ? "Pause" : "Play");
    for (const [list, button] of Object.entries(this.travelButtons)) {
      button.toggleAttribute("disabled", !log[list].length);
    }
  }
}
