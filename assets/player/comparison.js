// A pinned run beside the current one. They share the playhead, the view and the layers on show.

import { differences } from "./differences.js";
import { make, setText, tableOf } from "./elements.js";
import { nameOf } from "./files.js";
import { Log } from "./log.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";

export class Comparison {
  constructor(player) {
    this.player = player;
    const find = (selector) => player.element.querySelector(selector);
    this.button = find('[data-action="compare"]');
    this.captions = [find("#pinned .differences"), find("#current .differences")];
    this.score = find("#pinned-score");
    this.stage = new Stage(player, find("#pinned .stage"));
  }

  /** A comparison starts at step 0, so that the next change applies to the whole run. */
  toggle() {
    const { player } = this;
    if (this.pinned) this.pin(null);
    else {
      this.pin(player.log.run);
      player.seek(0);
    }
    player.save();
  }

  show() {
    const { pinned, player } = this;
    if (!pinned) return;
    pinned.follow();
    if (!pinned.frame || !player.frame) return;
    this.stage.show(pinned.frame, pinned.session.feed.frames, player.clock.position);
    if (this.captioned?.[0] === pinned.frame && this.captioned[1] === player.frame) return;
    this.captioned = [pinned.frame, player.frame];
    const runs = [pinned, player].map(({ log, frame }) => ({ run: log.run, filled: frame.settings }));
    const [before, now] = differences(player.spec.controls, runs, nameOf);
    this.captions[0].replaceChildren(make("b", {}, "Pinned"), before);
    this.captions[1].replaceChildren(make("b", {}, "Current"), now || "the same so far: change one thing");
    [this.captions[0].title, this.captions[1].title] = [before, now];
    const { score } = pinned.frame;
    this.score.hidden = !score;
    if (score) this.score.replaceChildren(...tableOf({ ...score, title: `Pinned: ${score.title}` }));
  }

  pin(run) {
    const refused = (message) => {
      this.pin(null);
      this.player.readouts.flash(`The pinned run cannot go on. ${message}`);
    };
    this.pinned = run ? new PinnedRun(this.player, run, refused) : null;
    this.pinned?.follow();
    this.player.element.classList.toggle("comparing", Boolean(run));
    this.score.hidden = true;
    setText(this.button, run ? "Unpin" : "Compare");
  }
}

/** Plays the player's part for a session of its own. Nothing edits it. */
class PinnedRun {
  constructor(player, run, refused) {
    const { spec, clock, uploads } = player;
    Object.assign(this, { player, spec, clock, uploads, log: new Log(spec.controls, run) });
    this.refused = ({ message }) => refused(message);
    this.session = new Session(this);
  }

  get stopped() {
    return this.player.stopped || this.player.comparison.pinned !== this;
  }

  request(step) {
    return { ...this.player.request(step), ...this.log.run };
  }

  haltAt(step) {
    return this.player.haltAt(step);
  }

  received() {}

  follow() {
    const { shown, view } = this.player;
    const look = JSON.stringify([shown, view]);
    if (look === this.look) return;
    this.look = look;
    this.session.submit("view", () => {
      Object.assign(this, { shown, view });
      this.session.feed.viewChanged();
    });
  }
}
