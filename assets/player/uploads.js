// Sends files to the server, and shows a table's preview.

import { chooseFiles } from "./elements.js";
import { post, Refusal } from "./feed.js";
import { keep, recall } from "./memory.js";
import { record } from "./microphone.js";

// How to send each file again, by id, to a server that has forgotten it.
const senders = new Map();
const RESEND_MS = 1000;

export function rememberUpload(id, name, send) {
  senders.set(id, send);
  keep(`name/${id}`, name.slice(-100).toWellFormed());
}

/** The names of the files, by id, that these values of upload settings hold. */
export function uploadNames(values) {
  const ids = values.flatMap((value) => value.split(" ")).filter(Boolean);
  return Object.fromEntries(ids.map((id) => [id, recall(`name/${id}`) ?? ""]));
}

export class Uploads {
  constructor(player) {
    this.player = player;
    this.names = Object.keys(player.spec.controls).filter((name) => "source" in player.spec.controls[name]);
    this.previewed = this.names[0];
    this.dialog = player.element.querySelector("#preview-dialog");
    player.on(player.element, "click", (event) => this.#clicked(event.target.closest("button")));
    // A new table with several pairs to choose from opens on its survey.
    new MutationObserver(() => {
      if (this.isNew && this.dialog.querySelectorAll("[data-change]").length > 2) this.dialog.showModal();
      this.isNew = false;
    }).observe(this.dialog.querySelector("#preview"), {
      childList: true,
      subtree: true,
      characterData: true,
    });
    player.on(window, "paste", (event) => {
      const text = event.clipboardData.getData("text");
      // Cells have several lines; anything less was meant for a text box, or for nothing.
      if (!this.names.length || !text.trim().includes("\n")) return;
      event.preventDefault();
      this.#upload(this.names[0], [new File([text], "Pasted cells")]);
    });
    player.on(window, "drop", (event) => {
      event.preventDefault();
      const control = event.target.closest?.("[data-control]")?.dataset.control;
      const name = this.names.includes(control) ? control : this.names[0];
      if (name && event.dataTransfer.files.length) this.#upload(name, [...event.dataTransfer.files]);
    });
  }

  /** The table that this tab loaded last, on any page, for a control that has none yet. */
  withRemembered(values) {
    const { controls } = this.player.spec;
    const wanting = this.names.find((name) => {
      const { source, chooses = "table" } = controls[name];
      return values[source] === chooses && !(name in values) && this.#columnsOf(name).length;
    });
    const id = wanting && !this.player.settings[wanting] && recall("table");
    return id ? { ...values, [wanting]: id } : values;
  }

  show(settings) {
    const { controls, experiment } = this.player.spec;
    // Files of any kind are a table while a choice of their columns shows.
    const isTable = (name) =>
      controls[name].kind === "Upload" ||
      this.#columnsOf(name).some(
        (column) => !this.player.element.querySelector(`[data-control="${column}"]`).hidden,
      );
    const tables = this.names.filter((name) => this.#inUse(name, settings) && isTable(name));
    const ids = Object.fromEntries(tables.map((name) => [name, settings[name]]));
    const chosen = this.player.frame?.chosen ?? {};
    const namesIn = (column) =>
      String(chosen[column] ?? "")
        .split("\n")
        .filter(Boolean);
    const used = Object.fromEntries(tables.map((name) => [name, this.#columnsOf(name).flatMap(namesIn)]));
    // A table that came in among other kinds of file is known for one only once it has been read.
    const [read] = tables.filter((name) => used[name].length);
    if (read && this.justSent === settings[read]) keep("table", this.justSent);
    this.asked = { experiment, ids, used, decimal: settings.decimal ?? "auto" };
    this.#askForPreview();
    for (const button of this.player.element.querySelectorAll("[data-forget]")) {
      button.hidden = !settings[button.dataset.forget];
    }
  }

  async sendAgain(name) {
    // The files of one scene go together.
    const kept = [...new Set((this.player.settings[name] ?? "").split(" ").map((id) => senders.get(id)))];
    this.requested = null;
    // If they are gone again at once, the server has no room for them all.
    const tooSoon = performance.now() - this.resentAt < RESEND_MS;
    if (!tooSoon && kept.every(Boolean)) await Promise.allSettled(kept.map((send) => send()));
    this.resentAt = performance.now();
  }

  #columnsOf(name) {
    const { controls } = this.player.spec;
    return Object.keys(controls).filter((other) => controls[other].table === name);
  }

  #inUse(name, settings) {
    const { source, chooses = "table" } = this.player.spec.controls[name];
    return Boolean(settings[name]) && (!source || settings[source] === chooses);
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

  #clicked(button) {
    const { upload, record: recorded, forget, preview, change } = button?.dataset ?? {};
    if (upload) {
      const multiple = this.player.spec.controls[upload].most > 1;
      chooseFiles((files) => this.#upload(upload, files), multiple);
    } else if (recorded) {
      record(button).then(
        (clip) => clip && this.#upload(recorded, [clip]),
        (error) => this.player.controls.say(recorded, error.message),
      );
    } else if (forget) {
      this.player.controls.change({ [forget]: "" });
    } else if (preview) {
      this.previewed = preview;
      this.#askForPreview();
      this.dialog.showModal();
    } else if (change) {
      this.player.controls.change(JSON.parse(change));
      this.dialog.close();
    }
  }

  /** Returns their ids. */
  async #send(name, chosen) {
    const { root, controls, uploadLimits } = this.player.spec;
    const { kind, most = 1 } = controls[name];
    if (chosen.length > most) throw new Refusal({ message: `The limit here is ${most} at a time.` });
    const ids = [];
    for (const file of chosen) {
      if (file.size > uploadLimits[kind].bytes) throw new Refusal(uploadLimits[kind]);
      const route = kind === "Files" ? `files?${new URLSearchParams({ name: file.name })}` : "tables";
      const send = () => post(`${root}api/${route}`, file, "application/octet-stream");
      const { id } = await (await send()).json();
      rememberUpload(id, file.name, send);
      ids.push(id);
    }
    return ids.join(" ");
  }

  async #upload(name, chosen) {
    const { player } = this;
    const { source, chooses = "table" } = player.spec.controls[name];
    const names = chosen.map((file) => file.name).join(", ");
    player.controls.say(name, "");
    player.waiting = `Reading ${names}…`;
    try {
      const ids = await this.#send(name, chosen);
      this.justSent = ids;
      this.requested = null;
      const known = ids.split(" ").every((id) => player.settings[name].includes(id));
      if (
        known &&
        this.#inUse(name, player.settings) &&
        (player.session.blocked || ids === player.settings[name])
      ) {
        player.controls.forgetRefused();
        player.look(() => ({}));
        return;
      }
      Object.assign(this, { previewed: name, isNew: true });
      const earlier = !source ? player.settings[name] : this.needsMore ? player.controls.draft[name] : "";
      const columns = this.#columnsOf(name).map((column) => [column, ""]);
      player.controls.change({
        [name]: `${earlier ?? ""} ${ids}`.trim(),
        ...(source && { [source]: chooses }),
        ...("decimal" in player.spec.controls && { decimal: "auto" }),
        ...Object.fromEntries(columns),
      });
    } catch (error) {
      const reason =
        error instanceof Refusal ? error.message : "It could not be sent. Is the server running?";
      player.controls.say(name, `${names}: ${reason}`);
    } finally {
      player.waiting = "";
    }
  }
}
