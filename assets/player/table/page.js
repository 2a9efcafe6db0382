// The table page: it holds the visitor's choices, and sees each one through to the server's answer.

import { save } from "../downloads.js";
import { chooseFiles } from "../elements.js";
import { pause, post, Refusal } from "../feed.js";
import { nameOf, onFiles, sendAgain, upload } from "../files.js";
import { keep, recall } from "../memory.js";
import { openScene } from "../outputs/opening.js";
import { offerAnswers } from "../question.js";
import { MOST_TRIES_FOR_UPLOAD } from "../session.js";
import { loadedTables, readingOf, rememberReading, rememberTable } from "../tables.js";
import { Parts } from "./parts.js";

const RETRY_MS = 1000;
const NO_CHOICES = { target: "", given: [], pair: null, first_column: 0 };
const HOW_TO_OPEN = "Drop a spreadsheet here, or paste its cells, to see which of its columns go together.";
const ABOUT_THE_ROWS = "These are its first and last rows. Greyed rows are skipped.";

export class TablePage {
  constructor(element, spec) {
    Object.assign(this, { element, spec, listeners: new AbortController() });
    this.parts = new Parts(element, () => this.#update());
    const listen = (target, type, listener) =>
      target.addEventListener(type, (event) => element.isConnected && listener(event), this.listeners);
    listen(element, "click", ({ target }) => this.#clicked(target.closest("button")?.dataset ?? {}));
    listen(element, "change", ({ target }) => this.#changed(target));
    listen(element, "keydown", (event) => {
      // On a closed list, each press of the arrow would hold one more column fixed.
      if (event.key !== "ArrowDown" || event.target.dataset.choice !== "given" || !event.target.showPicker)
        return;
      event.preventDefault();
      event.target.showPicker();
    });
    onFiles(listen, ([file]) => this.#upload(file));
    if (loadedTables().length) this.#open(loadedTables().at(-1));
    else this.#upload();
  }

  stop() {
    this.listeners.abort();
    this.task = null;
  }

  choose(changes) {
    this.choices = { ...this.choices, ...changes };
    const { table, reading, ...rest } = this.choices;
    rememberReading(table, reading);
    keep(`choices/${table}`, rest);
    this.#update();
  }

  #find(selector) {
    return this.element.querySelector(selector);
  }

  #open(table) {
    const isExample = nameOf(table) === this.spec.example;
    this.#find("#table-name").textContent = nameOf(table) || "Your table";
    this.#find("#table-hint").textContent = isExample ? HOW_TO_OPEN : ABOUT_THE_ROWS;
    this.#find('[data-press="example"]').hidden = isExample;
    const own = isExample && this.#ownTable();
    Object.assign(this.#find('[data-press="own"]'), { hidden: !own, title: own ? nameOf(own) : "" });
    this.choose({ ...NO_CHOICES, ...recall(`choices/${table}`), table, reading: readingOf(table) });
  }

  #ownTable() {
    return loadedTables().findLast((id) => nameOf(id) !== this.spec.example);
  }

  #adopt(table) {
    rememberTable(table);
    this.#open(table);
  }

  async #sendExample() {
    const response = await fetch(`${this.spec.root}api/table/example`);
    if (!response.ok) throw new Error(response.statusText);
    return this.#send(new File([await response.blob()], this.spec.example));
  }

  #send(file) {
    return upload(this.spec.root, "Upload", file, this.spec.uploadLimits);
  }

  /** Without a `file`, the example. */
  async #upload(file) {
    const mine = (this.uploading = Symbol());
    const status = this.#find("#table-uploading");
    status.textContent = `Reading ${file?.name ?? "the example"}…`;
    await this.#attempt(async () => {
      const table = await (file ? this.#send(file) : this.#sendExample());
      if (mine !== this.uploading) return;
      // Until it is asked for, the example is not "Your table" on the other pages.
      if (file || loadedTables().length) this.#adopt(table);
      else this.#open(table);
    }, file?.name);
    if (mine === this.uploading) status.textContent = "";
  }

  /** For what leaves the page as it was if it fails. */
  async #attempt(action, about) {
    const message = this.#find("#table-refusal");
    message.textContent = "";
    try {
      await action();
    } catch (error) {
      const reason = error instanceof Refusal ? error.message : "The server is not answering. Try again.";
      message.textContent = about ? `${about}: ${reason}` : reason;
      message.scrollIntoView({ block: "nearest" });
    }
  }

  #clicked({ press, pair, release, scene, option, value }) {
    if (pair) this.choose({ pair: JSON.parse(pair) });
    else if (release) this.choose({ given: this.choices.given.filter((name) => name !== release) });
    else if (scene) this.#goOn(JSON.parse(scene));
    else if (option) this.#editReading({ option, value });
    else if (press === "open") chooseFiles(([file]) => this.#upload(file));
    else if (press === "example") this.#upload();
    else if (press === "own") this.#adopt(this.#ownTable());
    else if (press === "more") this.element.classList.toggle("more");
    else if (press === "reset") this.choose({ reading: "" });
    else if (press === "cancel") this.#cancel();
    else if (press === "again") this.#update();
    else if (press === "download") this.#attempt(() => this.#download());
  }

  #changed({ dataset: { option, about, choice }, name, value }) {
    const [across, up] = this.parts.pair ?? [];
    if (option || name) this.#editReading({ option: option ?? name, about, value });
    else if (choice === "target") this.choose({ target: value, pair: null });
    else if (choice === "given" && value) this.choose({ given: [...this.choices.given, value] });
    else if (choice === "across") this.choose({ pair: [value, up] });
    else if (choice === "up") this.choose({ pair: [across, value] });
    else if (choice === "first_column") this.choose({ first_column: Number(value) });
  }

  /** Each edit waits for the one before, whose result it builds on. */
  #editReading(edit) {
    const { table } = this.choices;
    const apply = async () => {
      const response = await this.#post("reading", { ...edit, reading: this.choices.reading });
      const { reading } = await response.json();
      if (table === this.choices.table) this.choose({ reading });
    };
    this.editing = Promise.resolve(this.editing).then(() => this.#attempt(apply));
  }

  #goOn(scene) {
    rememberTable(this.choices.table);
    openScene(this.spec.root, scene);
  }

  async #download() {
    while (await this.#update()) {
      const response = await this.#post("ranking.csv", this.choices);
      const stem = nameOf(this.choices.table).replace(/\.\w+$/, "") || "table";
      if (response.status === 200) return save(new File([await response.blob()], `${stem} ranking.csv`));
    }
  }

  #post(route, request) {
    return post(`${this.spec.root}api/table/${route}`, JSON.stringify(request), "application/json");
  }

  /** Asks until the ranking is ready, and returns whether it is. The server drops a job that nobody asks about. */
  async #update() {
    const task = (this.task = Symbol());
    const isCurrent = () => this.task === task && this.element.isConnected;
    this.parts.expect(this.choices);
    this.#showProblem({});
    for (let missing = 0; isCurrent();) {
      try {
        const { waiting } = await (await this.#post("ranking", this.choices)).json();
        if (!isCurrent()) break;
        this.#showProgress(waiting);
        this.parts.draw("sheet", "roles");
        if (waiting) continue;
        this.parts.draw("ranking", "pair");
        return true;
      } catch (error) {
        if (!isCurrent()) break;
        if (!(error instanceof Refusal)) {
          this.#showProgress("The server is not answering. Your table is safe; trying again…");
          await pause(RETRY_MS);
        } else if (error.status === 410 && ++missing < MOST_TRIES_FOR_UPLOAD) {
          await sendAgain(this.spec.root, [this.choices.table]);
        } else {
          this.#showProgress("");
          this.#showProblem(error);
          this.parts.draw("sheet", "roles");
          break;
        }
      }
    }
    return false;
  }

  #cancel() {
    this.task = null;
    this.#showProgress("Cancelled. With a target, there is less to measure.", true);
    this.#find('[data-press="again"]').focus();
  }

  #showProgress(text, cancelled = false) {
    this.#find("#table-progress").hidden = !text;
    this.#find("#table-progress p").textContent = text;
    const [, percent = 0] = text.match(/(\d+)%$/) ?? [];
    Object.assign(this.#find("progress"), { value: percent, hidden: cancelled });
    this.#find('[data-press="cancel"]').hidden = cancelled;
    this.#find('[data-press="again"]').hidden = !cancelled;
  }

  #showProblem({ message = "", answers }) {
    this.#find("#table-problem").hidden = !message;
    this.#find("#table-problem p").textContent = message;
    if (message) this.#find("#table-problem").scrollIntoView({ block: "nearest" });
    offerAnswers(this.#find("#table-problem .answers"), answers, (reading) => this.choose({ reading }));
  }
}
