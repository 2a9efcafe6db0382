// The Export dialog. It does one export at a time, and closing it cancels that.

import { ask, attachment, explained, save } from "../downloads.js";
import { Refusal } from "../feed.js";
import { film } from "./film.js";
import { Poster } from "./poster.js";
import { stillScene } from "./snapshot.js";

export class Export {
  constructor(player) {
    this.player = player;
    this.dialog = player.element.querySelector("#export-dialog");
    this.status = this.dialog.querySelector("#export-status");
    this.progress = this.dialog.querySelector("#export-progress");
    this.cancel = this.dialog.querySelector("#export-cancel");
    this.span = this.dialog.querySelector("#film-span");
    player.on(this.dialog, "opened", () => {
      player.pause();
      this.status.textContent = "";
      this.span.querySelector("[value=here]").disabled = !player.clock.step;
      this.span.value = player.clock.step ? "here" : "end";
    });
    player.on(this.dialog, "click", ({ target }) => {
      const { picture, image, film, sheet, script } = target.dataset;
      if (picture ?? image ?? film ?? sheet ?? script) this.#run(target);
    });
    player.on(this.cancel, "click", () => this.work?.abort());
    player.on(this.dialog, "close", () => this.work?.abort());
    player.onStop(() => this.work?.abort());
  }

  async #run(button) {
    if (this.work) return;
    this.work = new AbortController();
    const { signal } = this.work;
    const report = (text, share) => {
      signal.throwIfAborted();
      if (this.status.textContent !== text) this.status.textContent = text;
      if (share === undefined) this.progress.removeAttribute("value");
      else this.progress.value = share;
    };
    this.#showBusy(true);
    try {
      report("Working…");
      const file = await this.#make(button.dataset, await stillScene(this.player, signal), signal, report);
      report(`Saved ${file.name}.`);
      save(file);
    } catch (error) {
      this.status.textContent = signal.aborted ? "Cancelled." : explained(error);
    }
    if (document.activeElement === this.cancel) button.focus();
    this.#showBusy(false);
    this.work = null;
  }

  #showBusy(busy) {
    this.progress.hidden = this.cancel.hidden = !busy;
    // Disabling them outright would lose the keyboard's place.
    for (const button of this.dialog.querySelectorAll("section button")) button.ariaDisabled = busy;
  }

  async #make({ picture, image, film: form, sheet, script }, scene, signal, report) {
    const { player } = this;
    const { experiment, step } = scene;
    if (script) return attachment(await ask(player, "exports/script", scene, signal));
    if (image)
      return attachment(await ask(player, "exports/image", { ...player.request(step), image }, signal));
    if (sheet) {
      const [route, request] =
        sheet === "stage" ? ["exports/stage", scene] : ["sheets", { ...player.request(step), sheet }];
      const response = await ask(player, route, request, signal);
      return new File([await response.blob()], `${experiment}-${sheet}-step-${step}.csv`);
    }
    if (!player.frame) throw new Refusal({ message: "There is nothing on the stage yet." });
    if (picture)
      return new File([await new Poster(player)[picture]()], `${experiment}-step-${step}.${picture}`);
    const about = { ...JSON.parse(form), whole: this.span.value === "end" };
    return new File([await film(player, about, signal, report)], `${experiment}.${about.kind}`);
  }
}
