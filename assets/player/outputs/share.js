// The Share dialog.

import { ask, attachment, explained, save } from "../downloads.js";
import { chooseFiles, make } from "../elements.js";
import { openFile } from "./opening.js";
import { stillScene } from "./snapshot.js";

const THIS_COMPUTER = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/;
const TOO_LARGE = "This run is too large for a link. The server can keep it and give you a short one.";
const TOO_DENSE =
  "This link is too long for a QR code. The server can keep the run and give you a short one.";
const WITHOUT_DATA = "Your data is left out, so the link opens your settings on built-in data.";
const OF_A_LESSON = "It opens this step of the lesson, from its set-up. Save a scene to keep your own run.";
const KEPT = "The server keeps this run for good, and the link points to it.";

export class Share {
  constructor(player) {
    this.player = player;
    this.dialog = player.element.querySelector("#share-dialog");
    const box = (ariaLabel) =>
      make("input", { type: "text", readOnly: true, ariaLabel, onfocus: ({ target }) => target.select() });
    this.boxes = { link: box("Link"), embed: box("HTML for a course page") };
    for (const [name, input] of Object.entries(this.boxes)) this.#part(name).replaceChildren(input);
    this.withData = make("input", { type: "checkbox", onchange: () => this.#makeLink() });
    this.#part("data").prepend(this.withData);

    if (player.spec.guide) this.#part("about").textContent = OF_A_LESSON;

    const actions = {
      store: () => this.#makeLink(true),
      save: () => this.#saveScene(),
      open: () => chooseFiles(([file]) => openFile(player.spec.root, file)),
      enlarge: () => this.#enlarge(this.#part("code").ariaPressed !== "true"),
    };
    player.on(this.dialog, "opened", () => {
      // Consent is asked afresh, since the data may be another.
      this.withData.checked = false;
      this.#part("data").hidden = true;
      this.#part("saved").textContent = "";
      this.#enlarge(false);
      this.#makeLink();
    });
    player.on(this.dialog, "click", ({ target }) => {
      const button = target.closest("button");
      if (button?.dataset.copy) this.#copy(button);
      actions[button?.dataset.share]?.();
    });
  }

  #part(name) {
    return this.dialog.querySelector(`#share-${name}`);
  }

  async #makeLink(stored = false) {
    const { player } = this;
    const turn = (this.turn = Symbol());
    // What is on show may hold data that the user has just withdrawn.
    if (!stored) this.#show({}, "Making the link…");
    const query = new URLSearchParams(location.search);
    try {
      const response = await ask(player, "links", {
        ...(await stillScene(player)),
        base: location.origin + player.spec.root,
        present: query.get("present"),
        presented: player.presenting.chosen.join(),
        theme: ["dark", "light"].find((theme) => theme === query.get("theme")),
        lesson: player.guide && [player.guide.about.lesson, player.guide.about.number],
        with_data: this.withData.checked,
        stored,
      });
      const forms = await response.json();
      if (turn !== this.turn) return;
      const size = stored ? KEPT : !forms.link ? TOO_LARGE : !forms.qr ? TOO_DENSE : "";
      this.#show(forms, `${forms.hasData && !this.withData.checked ? WITHOUT_DATA : ""} ${size}`.trim());
      this.#part("data").hidden = !forms.hasData;
      this.#part("store").hidden = stored || Boolean(forms.qr);
      if (stored) this.boxes.link.focus();
    } catch (error) {
      if (turn === this.turn) this.#part("status").textContent = explained(error);
    }
  }

  #show({ link = "", embed = "", presenting, qr }, status) {
    this.boxes.link.value = link;
    this.boxes.embed.value = embed;
    for (const button of this.dialog.querySelectorAll("[data-copy]")) button.disabled = !link;
    if (link) this.#part("presenting").href = presenting;
    else this.#part("presenting").removeAttribute("href");
    if (qr) this.#part("code").querySelector("img").src = qr;
    this.#part("code").hidden = !qr;
    this.#part("store").hidden = true;
    this.#part("status").textContent = status;
    this.#part("local").textContent = THIS_COMPUTER.test(location.hostname)
      ? `The link points at ${location.hostname}, so it works on this computer only. For a class, start ` +
        "itlviz with --host 0.0.0.0, open it by this computer's network address, and share from there."
      : "";
  }

  #enlarge(large) {
    this.#part("code").ariaPressed = large;
  }

  #copy(button) {
    const box = this.boxes[button.dataset.copy];
    box.select();
    // Pages served over plain HTTP, as in most lecture rooms, have no `navigator.clipboard`.
    if (!document.execCommand("copy")) return;
    button.focus();
    button.dataset.label ??= button.textContent;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1500);
  }

  async #saveScene() {
    const status = this.#part("saved");
    status.textContent = "Saving…";
    try {
      const file = await attachment(await ask(this.player, "scenes", await stillScene(this.player)));
      save(file);
      status.textContent = `Saved ${file.name}.`;
    } catch (error) {
      status.textContent = explained(error);
    }
  }
}
