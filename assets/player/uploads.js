// Sends tables to the server, and shows their preview.

import { post, Refusal } from "./feed.js";
import { keep, recall } from "./memory.js";

// Files stay here, by id, so that a server that has forgotten one can be given it again.
const files = new Map();

export class Uploads {
  constructor(player) {
    this.player = player;
    this.names = Object.keys(player.spec.controls).filter(
      (name) => player.spec.controls[name].kind === "Upload",
    );
    this.previewed = this.names[0];
    this.dialog = player.element.querySelector("#preview-dialog");
    player.on(player.element, "click", (event) =>
      this.#clicked(event.target.closest("button")?.dataset ?? {}),
    );
    // A new table with several pairs to choose from opens on its survey.
    new MutationObserver(() => {
      if (this.isNew && this.dialog.querySelectorAll("[data-change]").length > 2) this.dialog.showModal();
      this.isNew = false;
    }).observe(this.dialog.querySelector("#preview"), {
      childList: true,
      subtree: true,
      characterData: true,
    });
    player.on(window, "dragover", (event) => event.preventDefault());
    player.on(window, "drop", (event) => {
      event.preventDefault();
      const control = event.target.closest?.("[data-control]")?.dataset.control;
      const [file] = event.dataTransfer.files;
      if (file) this.#upload(this.names.includes(control) ? control : this.names[0], file);
    });
  }

  /** The table that this tab loaded last, on any page, for a control that has none yet. */
  withRemembered(values) {
    const { controls } = this.player.spec;
    const wanting = this.names.find((name) => values[controls[name].source] === "table" && !(name in values));
    const id = wanting && !this.player.settings[wanting] && recall("table");
    return id ? { ...values, [wanting]: id } : values;
  }

  show(settings) {
    const inUse = this.names.filter(
      (name) => settings[name] && settings[this.player.spec.controls[name].source] === "table",
    );
    const ids = Object.fromEntries(inUse.map((name) => [name, settings[name]]));
    this.asked = { experiment: this.player.spec.experiment, ids, decimal: settings.decimal };
    this.#askForPreview();
  }

  async sendAgain(name) {
    const file = files.get(this.player.settings[name]);
    this.requested = null;
    return Boolean(file && (await this.#send(file).catch(() => null)));
  }

  #askForPreview() {
    const data = { ...this.asked, preview: this.previewed };
    const request = JSON.stringify(data);
    if (request === this.requested || (this.requested === undefined && !Object.keys(data.ids).length)) return;
    this.requested = request;
    window.dash_clientside.set_props("tables", { data: { ...data, at: Date.now() } });
    for (const button of this.player.element.querySelectorAll("[data-preview]")) {
      button.hidden = !(button.dataset.preview in data.ids);
    }
  }

  #clicked({ upload, preview, change, action }) {
    if (upload) {
      const input = Object.assign(document.createElement("input"), { type: "file" });
      input.onchange = () => this.#upload(upload, input.files[0]);
      input.click();
    } else if (preview) {
      this.previewed = preview;
      this.#askForPreview();
      this.dialog.showModal();
    } else if (change || action === "close-preview") {
      if (change) this.player.controls.change(JSON.parse(change));
      this.dialog.close();
    }
  }

  async #send(file) {
    const { root, upload } = this.player.spec;
    if (file.size > upload.limit) throw new Refusal({ message: upload.tooLarge });
    const { id } = await (await post(`${root}api/tables`, file, "application/octet-stream")).json();
    files.set(id, file);
    return id;
  }

  async #upload(name, file) {
    const { player } = this;
    const { controls } = player.spec;
    player.controls.say(name, "");
    player.waiting = `Reading ${file.name}…`;
    try {
      const id = await this.#send(file);
      keep("table", id);
      this.requested = null;
      if (id === player.settings[name] && player.settings[controls[name].source] === "table") {
        player.controls.forgetRefused();
        player.look(() => ({}));
        return;
      }
      Object.assign(this, { previewed: name, isNew: true });
      const columns = Object.keys(controls).filter((other) => controls[other].table === name);
      const unchosen = Object.fromEntries(columns.map((column) => [column, ""]));
      player.controls.change({ [name]: id, [controls[name].source]: "table", decimal: "auto", ...unchosen });
    } catch (error) {
      const reason =
        error instanceof Refusal ? error.message : "It could not be sent. Is the server running?";
      player.controls.say(name, `${file.name}: ${reason}`);
    } finally {
      player.waiting = "";
    }
  }
}
