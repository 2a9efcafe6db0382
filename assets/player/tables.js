// A run's tables: the choices of their columns, how they are read, and the table that the tab's pages share.

import { justArrived } from "./files.js";
import { keep, recall } from "./memory.js";
import { offerAnswers } from "./question.js";

/** The tables that this tab has loaded. The last is "Your table" on every page. */
export const loadedTables = () => recall("tables") ?? [];
const others = (id) => loadedTables().filter((other) => other !== id);
export const rememberTable = (id) => keep("tables", [...others(id), id]);
export const forgetTable = (id) => keep("tables", others(id));
/** The reading options last chosen for a table, on any page. */
export const readingOf = (id) => recall(`reading/${id}`) ?? "";
export const rememberReading = (id, reading) => keep(`reading/${id}`, reading);

export class Tables {
  constructor(player) {
    this.player = player;
    const { controls } = player.spec;
    // For each upload setting that can hold a table, the setting for how that is read.
    this.readings = Object.fromEntries(
      Object.keys(controls)
        .filter((name) => controls[name].kind === "Reading")
        .map((name) => [controls[name].table, name]),
    );
    this.resumedRun = player.log.run;
    player.on(player.element, "click", ({ target }) => {
      if (!target.dataset.inspect) return;
      if (this.ids?.[target.dataset.inspect]) rememberTable(this.ids[target.dataset.inspect]);
      history.pushState(null, "", `${player.spec.root}table`);
      dispatchEvent(new PopStateEvent("popstate"));
    });
  }

  columnsOf(name) {
    const { controls } = this.player.spec;
    return Object.keys(controls).filter(
      (other) => controls[other].table === name && other !== this.readings[name],
    );
  }

  /** The settings that go with putting table `id` in upload setting `name`. Its columns are chosen afresh. */
  afresh(name, id) {
    return {
      ...(name in this.readings && { [this.readings[name]]: readingOf(id) }),
      ...Object.fromEntries(this.columnsOf(name).map((column) => [column, ""])),
    };
  }

  /** Offers the answers to a question beside it. */
  refused({ setting, answers }) {
    for (const name of Object.values(this.readings)) {
      const place = this.player.element.querySelector(`[data-answers="${name}"]`);
      offerAnswers(place, name === setting ? answers : [], (value) =>
        this.player.controls.change({ [name]: value }),
      );
    }
    this.#markQuestion();
  }

  /** The upload settings with these `names` hold tables. `settings` include any change that was refused. */
  show(names, settings) {
    this.ids = Object.fromEntries(names.map((name) => [name, settings[name]]));
    this.#markQuestion();
    if (this.#followTab(names, settings)) return;
    for (const name of names) {
      if (name in this.readings) rememberReading(settings[name], settings[this.readings[name]]);
      // A file that came in among other kinds is known for a table only once it has been read.
      const isRead = this.columnsOf(name).some((column) => this.player.frame?.chosen[column]);
      const isTable = isRead || this.player.spec.controls[name].kind === "Upload";
      if (isTable && justArrived.delete(settings[name])) rememberTable(settings[name]);
    }
    const readings = Object.fromEntries(names.map((name) => [name, settings[this.readings[name]]]));
    const asked = { experiment: this.player.spec.experiment, ids: this.ids, readings };
    if (JSON.stringify(asked) === this.requested || !names.length) return;
    this.requested = JSON.stringify(asked);
    window.dash_clientside.set_props("tables", { data: { ...asked, at: Date.now() } });
  }

  /** The server has been sent a table again, and may know its columns now. */
  askAgain() {
    this.requested = null;
  }

  /** The earlier run's numbers would pass for the table's. */
  #markQuestion() {
    const { element } = this.player;
    element.classList.toggle(
      "asking",
      Boolean(element.querySelector(".message:not(:empty) ~ .answers button")),
    );
  }

  /** A run that was left and resumed takes over the options that were chosen meanwhile. */
  #followTab(names, settings) {
    const resumed = this.player.log.run === this.resumedRun;
    this.resumedRun = null;
    const changes = names
      .map((name) => [this.readings[name], recall(`reading/${settings[name]}`)])
      .filter(
        ([setting, reading]) => resumed && setting && reading !== null && reading !== settings[setting],
      );
    if (changes.length) this.player.controls.change(Object.fromEntries(changes));
    return changes.length > 0;
  }
}
