// Sends files to the server, and puts them to use.

import { chooseFiles } from "./elements.js";
import { Refusal } from "./feed.js";
import { showFiles } from "./file_list.js";
import { onFiles, sendAgain, upload } from "./files.js";
import { record } from "./microphone.js";
import { forgetTable, loadedTables, Tables } from "./tables.js";

const idsIn = (value) => value?.match(/\S+/g) ?? [];

export class Uploads {
  constructor(player) {
    this.player = player;
    this.names = Object.keys(player.spec.controls).filter((name) => "source" in player.spec.controls[name]);
    this.tables = new Tables(player);
    player.on(player.element, "click", (event) => this.#clicked(event));
    onFiles(player.on.bind(player), (files, { target }) => {
      const control = target.closest?.("[data-control]")?.dataset.control;
      const name = this.names.includes(control) ? control : this.names[0];
      if (name) this.#upload(name, files);
    });
  }

  /** "Your table" is the one that this tab loaded last, on any page, unless the control holds other files. */
  withRemembered(values) {
    const { controls } = this.player.spec;
    const wanting = this.names.find((name) => {
      const { source, chooses = "table" } = controls[name];
      return values[source] === chooses && !(name in values) && this.tables.columnsOf(name).length;
    });
    const [own, tables] = [this.player.settings[wanting], loadedTables()];
    const id = wanting && (!own || tables.includes(own)) && tables.at(-1);
    return id && id !== own ? { ...values, ...this.#choosing(wanting, id) } : values;
  }

  /** A file with one channel is tried alone. If that is too few, it joins those that wait for another. */
  triesTogether(name, more) {
    const { controls } = this.player;
    const ids = idsIn(controls.asked[name]);
    this.needsMore = more;
    const joins = more && ids.length && controls.asked[name] === this.alone?.ids;
    const earlier = joins ? this.alone.waiting.filter((id) => !ids.includes(id)) : [];
    this.alone = null;
    if (earlier.length) controls.change(this.#choosing(name, [...earlier, ...ids].join(" ")));
    return earlier.length > 0;
  }

  show(settings) {
    const { controls } = this.player.spec;
    // Files of any kind are a table while a control for one shows.
    const isTable = (name) =>
      this.player.controls.applying.some(({ dataset }) => controls[dataset.control].table === name);
    const tables = this.names.filter((name) => this.#inUse(name, settings) && isTable(name));
    this.tables.show(tables, settings);
    for (const name of this.names) {
      const listed = this.#inUse(name, settings) ? idsIn(settings[name]) : [];
      showFiles(this.player.element.querySelector(`[data-files="${name}"]`), {
        ids: listed,
        refused: listed.filter((id) => !this.#accepted(name).includes(id)),
        room:
          Boolean(controls[name].source) &&
          listed.length > 0 &&
          listed.length < controls[name].most &&
          !tables.includes(name),
      });
    }
  }

  /** `value` is that of an upload's setting, which one request has now missed in so many `tries`. */
  async sendAgain(value, tries) {
    this.tables.askAgain();
    // If they are gone again at once, the server has no room for them all.
    if (tries === 1) await sendAgain(this.player.spec.root, idsIn(value));
  }

  /** The files that the run uses. */
  #accepted(name) {
    const { settings } = this.player;
    return this.#inUse(name, settings) ? idsIn(settings[name]) : [];
  }

  /** The files on the control's list: those that were refused, or else those in use. */
  #listed(name) {
    const { draft } = this.player.controls;
    return name in draft ? idsIn(draft[name]) : this.#accepted(name);
  }

  /** The change of settings that puts these files to use, or returns to built-in data if there are none. */
  #choosing(name, ids) {
    const { controls } = this.player.spec;
    const { source, chooses = "table" } = controls[name];
    return {
      [name]: ids,
      ...(source && { [source]: ids ? chooses : null }),
      ...this.tables.afresh(name, ids),
    };
  }

  #remove(name, id) {
    const { controls } = this.player;
    const [rest, accepted] = [this.#listed(name).filter((other) => other !== id), this.#accepted(name)];
    if ([id, ...rest].filter((each) => !accepted.includes(each)).join() === id) return controls.dismiss();
    forgetTable(id);
    controls.change(this.#choosing(name, rest.join(" ")));
  }

  #inUse(name, settings) {
    const { source, chooses = "table" } = this.player.spec.controls[name];
    return Boolean(settings[name]) && (!source || settings[source] === chooses);
  }

  #clicked({ target, detail: clicks }) {
    const button = target.closest("button");
    const { upload: chosen, add, record: recorded, remove, id } = button?.dataset ?? {};
    const { controls, listeners, spec } = this.player;
    if (chosen || add) {
      const name = chosen ?? add;
      chooseFiles((files) => this.#upload(name, files, Boolean(add)), spec.controls[name].most > 1);
    } else if (recorded && clicks < 2) {
      record(button, listeners.signal).then(
        (clip) => clip && this.#upload(recorded, [clip]),
        (error) => controls.say(recorded, error.message),
      );
    } else if (remove) {
      this.#remove(remove, id);
    }
  }

  /** The files join those on the list if they are `added`, or if the control is one that collects files. */
  async #upload(name, chosen, added) {
    const { player } = this;
    const { root, controls, uploadLimits } = player.spec;
    const { kind, source, replaces, most = 1 } = controls[name];
    const names = chosen.map((file) => file.name).join(", ");
    player.controls.say(name, "");
    player.waiting = `Reading ${names}…`;
    try {
      if (chosen.length > most) throw new Refusal({ message: `The limit here is ${most} at a time.` });
      const sent = [];
      for (const file of chosen) sent.push(await upload(root, kind, file, uploadLimits));
      if (player.stopped) return;
      this.tables.askAgain();
      const [ids, accepted] = [sent.join(" "), this.#accepted(name)];
      const wasLost = player.session.blocked && sent.every((id) => accepted.includes(id));
      if (wasLost || (ids === accepted.join(" ") && !player.log.isCleared(replaces, player.clock.step))) {
        player.controls.forgetRefused();
        player.look(() => ({}));
        return;
      }
      const earlier = added ? this.#listed(name) : source ? [] : accepted;
      const waiting = this.needsMore ? idsIn(player.controls.draft[name]) : [];
      this.alone = { ids, waiting };
      player.controls.change(this.#choosing(name, [...earlier, ...sent].join(" ")));
    } catch (error) {
      const reason =
        error instanceof Refusal ? error.message : "It could not be sent. Is the server running?";
      player.controls.say(name, `${names}: ${reason}`);
    } finally {
      player.waiting = "";
    }
  }
}
