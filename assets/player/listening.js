// Plays a frame's tracks, one at a time and all from the same position, and links its files.

import { explained, prepared } from "./downloads.js";
import { make, setText } from "./elements.js";

const GLIDE_SECONDS = 0.02;
// Safari starts a new sound only from a press, so not when the server's answer brings one.
const NEEDS_PRESS = "Press Listen to hear the new sound.";
const UNPLAYABLE = "This browser could not play the sound.";
const nameOf = ({ group, label }) => `${group} ${label}`;

export class Listening {
  constructor(player) {
    this.player = player;
    this.bar = player.element.querySelector("#tracks");
    this.links = player.element.querySelector("#files");
    this.tracks = [];
    this.playing = false;
    this.seconds = 0;
    this.sounds = new Map();
    player.on(player.stage.element, "click", (event) => this.#seek(event));
    player.onStop(() => this.#forgetSounds());
  }

  get track() {
    return this.tracks.find((track) => nameOf(track) === this.chosen) ?? this.tracks[0];
  }

  /** `frame` is the current one, if the server has answered everything. */
  show(frame) {
    if (frame && frame !== this.frame) this.#follow(frame);
    if (this.sound?.audio.readyState) this.seconds = this.sound.audio.currentTime;
    for (const panel of this.player.stage.panels.values()) {
      if (!panel.drawing?.timed) continue;
      panel.playhead ??= panel.element.appendChild(make("div", { className: "playhead" }));
      const place = `top: ${panel.area.top}px; height: ${panel.area.height}px; translate: ${panel.px(this.seconds)}px`;
      if (place !== panel.playheadPlace) panel.playhead.style = panel.playheadPlace = place;
      panel.playhead.hidden = !this.tracks.length;
    }
  }

  #follow(frame) {
    const { experiment, settings } = this.player.request(0);
    const run = encodeURIComponent(JSON.stringify({ experiment, settings }));
    const inHand = (tracks) => tracks.find((track) => track.in_hand);
    const turned = inHand(frame.tracks);
    if (turned && !this.track?.in_hand && `${turned.gains}` !== `${inHand(this.tracks)?.gains}`)
      this.chosen = nameOf(turned);
    Object.assign(this, { frame, tracks: frame.tracks });
    if (run !== this.run) this.#forgetSounds();
    const key = JSON.stringify([run, frame.tracks.map(nameOf), frame.files]);
    this.run = run;
    if (key !== this.key) this.#build(frame);
    this.key = key;
    this.#play();
  }

  #address(file) {
    return `${this.player.spec.root}api/files/${file}?run=${this.run}`;
  }

  #build({ tracks, files }) {
    const choose = (track) => {
      this.playing = !this.playing || nameOf(track) !== nameOf(this.track);
      this.chosen = nameOf(track);
      this.retried = false;
      this.#play();
      // iOS suspends the mixer after a call or a locked screen, and lets only a tap wake it.
      this.context?.resume();
    };
    this.listen = make("button", { onclick: () => choose(this.track) });
    const groups = [...new Set(tracks.map((track) => track.group))].map((group) => {
      const members = tracks.filter((track) => track.group === group);
      const button = (track) =>
        make("button", { ariaLabel: nameOf(track), onclick: () => choose(track) }, track.label);
      return make("div", { className: "group" }, make("span", {}, group), ...members.map(button));
    });
    this.bar.replaceChildren(...(tracks.length ? [this.listen, ...groups] : []));
    const link = ([label, file]) => {
      const target = { href: this.#address(file), download: file };
      const onclick = (event) => {
        event.preventDefault();
        this.#whenReady(target.href, () => make("a", target).click());
      };
      return make("a", { ...target, title: `Download ${file}`, onclick }, label);
    };
    this.links.replaceChildren(...Object.entries(files).map(link));
  }

  #play() {
    const { track } = this;
    this.playing &&= Boolean(track);
    setText(this.listen, this.playing ? "■ Stop" : "♪ Listen");
    for (const button of this.bar.querySelectorAll(".group button")) {
      button.setAttribute("aria-pressed", button.ariaLabel === nameOf(track));
    }
    const sound = this.playing ? this.#soundOf(track) : null;
    sound?.gains?.forEach((node, k) => node.gain.setTargetAtTime(track.gains[k], 0, GLIDE_SECONDS));
    if (sound === this.sound) return;
    this.sound?.audio.pause();
    this.sound = sound;
    if (!sound) return;
    sound.audio.currentTime = this.seconds;
    sound.audio.play().catch((error) => {
      // A quick switch interrupts the start of the sound before. Other failures reach the sound's `onerror`.
      if (error.name !== "NotAllowedError") return;
      this.#giveUp();
      this.player.readouts.flash(NEEDS_PRESS);
    });
  }

  /** A link or a sound would fail without a word on a server that has lost the upload. */
  async #whenReady(address, use) {
    const { player } = this;
    player.waiting = "Preparing the sound…";
    try {
      await prepared(player, address);
      use();
    } catch (error) {
      if (player.stopped) return;
      this.#giveUp();
      player.readouts.flash(explained(error));
    } finally {
      player.waiting = "";
    }
  }

  #failed(address) {
    this.#forgetSounds();
    if (!this.retried) this.#whenReady(address, () => this.#play());
    else {
      this.#giveUp();
      this.player.readouts.flash(UNPLAYABLE);
    }
    this.retried = true;
  }

  #giveUp() {
    this.#forgetSounds();
    this.playing = false;
    this.#play();
  }

  #soundOf({ file, gains }) {
    if (!this.sounds.has(file)) {
      const audio = Object.assign(new Audio(this.#address(file)), { loop: true });
      audio.onerror = () => this.#failed(audio.src);
      this.sounds.set(file, { audio, gains: gains.length ? this.#mixer(audio) : null });
    }
    return this.sounds.get(file);
  }

  /** Two channels, each through its own gain, into both ears. */
  #mixer(audio) {
    this.context ??= new AudioContext();
    const channels = this.context
      .createMediaElementSource(audio)
      .connect(this.context.createChannelSplitter(2));
    return [0, 1].map((channel) => {
      const gain = new GainNode(this.context, { gain: 0 });
      channels.connect(gain, channel).connect(this.context.destination);
      return gain;
    });
  }

  #seek(event) {
    const panel = this.player.stage.panels.get(event.target.closest(".panel")?.dataset.panel);
    if (!panel?.drawing.timed || !panel.contains(panel.locate(event))) return;
    this.seconds = Math.max(panel.locate(event)[0], 0);
    if (this.sound) this.sound.audio.currentTime = this.seconds;
  }

  #forgetSounds() {
    for (const { audio } of this.sounds.values()) {
      audio.onerror = null;
      audio.pause();
      // Without this, the browser keeps the download open.
      audio.removeAttribute("src");
      audio.load();
    }
    this.sounds.clear();
    this.sound = null;
  }
}
