// The run as the user made it: its first settings and its edits, with undo and redo.

const UNDO_DEPTH = 200;

export class Log {
  constructor(controls, { settings, edits }) {
    this.controls = controls;
    // A run is never changed in place, so keeping one is all that undo needs.
    this.run = { settings, edits };
    this.undoable = [];
    this.redoable = [];
    this.gesture = null;
  }

  get lastEditStep() {
    return this.run.edits.at(-1)?.step ?? 0;
  }

  settingsAt(step) {
    const changes = this.run.edits.filter((edit) => edit.kind === "change" && edit.step <= step);
    return Object.assign({}, this.run.settings, ...changes.map((edit) => edit.values));
  }

  /** `settings` with `values`, and without those that they reset. An uploaded table stays in use. */
  changedBy(settings, values) {
    const reset = Object.keys(values).flatMap((name) => this.controls[name].resets);
    const stays = ([name, value]) => value === "table" || !reset.includes(name);
    return { ...Object.fromEntries(Object.entries(settings).filter(stays)), ...values };
  }

  /** Makes what follows one step of undo, unless it continues the same gesture. It also brings back any `look`. */
  begin(gesture, step, look) {
    if (gesture === this.gesture) return;
    this.gesture = gesture;
    this.undoable = [...this.undoable.slice(1 - UNDO_DEPTH), { run: this.run, step, look }];
    this.redoable = [];
  }

  /** Takes the last run from one of those two lists, and leaves this one on the other. Returns its step and look. */
  travel(from, step, look) {
    const to = from === "undoable" ? "redoable" : "undoable";
    const { run, ...place } = this[from].at(-1);
    this[to] = [...this[to], { run: this.run, step, look: place.look && look }];
    Object.assign(this, { run, [from]: this[from].slice(0, -1), gesture: null });
    return place;
  }

  /** Editing after scrubbing back discards the later steps, but a comparison `keepsLater` edits. */
  append(edit, keepsLater) {
    const edits = this.run.edits.filter((earlier) => earlier.step <= edit.step);
    const joined = edits.length && join(edits.at(-1), edit);
    const later = keepsLater ? this.run.edits.slice(edits.length) : [];
    this.run = {
      ...this.run,
      edits: [...(joined ? [...edits.slice(0, -1), joined] : [...edits, edit]), ...later],
    };
  }

  /** Starts again with `settings`. What was painted is kept, except on layers that they replace. */
  restart(settings) {
    const before = this.settingsAt(Infinity);
    const changed = Object.keys(this.controls).filter(
      (name) => this.controls[name].effect === "restart" && settings[name] !== before[name],
    );
    const replaced = changed.map((name) => this.controls[name].replaces);
    const refilled = changed.some((name) => this.controls[name].refills);
    const cleared = refilled
      ? this.run.edits.findLastIndex(({ kind, layer }) => kind === "clear" && !layer)
      : -1;
    const kept = ({ kind, step, layer }, index) =>
      !replaced.includes(layer) &&
      (layer || index > cleared) &&
      // Drags and erasures mean something only where the particles then were.
      (kind === "add" ||
        kind === "clear" ||
        (step === 0 && (kind === "erase" || (kind === "drag" && !changed.length))));
    this.run = { settings, edits: this.run.edits.filter(kept).map((edit) => ({ ...edit, step: 0 })) };
  }

  mark() {
    const { run, undoable, redoable, gesture } = this;
    return { run, undoable, redoable, gesture };
  }

  rollBack(mark) {
    Object.assign(this, mark);
  }
}

function join(first, second) {
  if (["step", "kind", "layer", "ink", "index", "radius"].some((key) => first[key] !== second[key]))
    return null;
  if (first.kind === "change") return { ...first, values: { ...first.values, ...second.values } };
  return first.points ? { ...first, points: [...first.points, ...second.points] } : second;
}
