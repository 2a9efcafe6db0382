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

  /** Whether the points that `layer` began with have been cleared away by `step`. */
  isCleared(layer, step) {
    return this.run.edits.some((edit) => edit.kind === "clear" && edit.layer === layer && edit.step <= step);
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

  /**
   * Editing after scrubbing back discards the later steps. A comparison `keepsLater` edits, apart from those
   * that would overrule this one.
   */
  append(edit, keepsLater) {
    const edits = this.run.edits.filter((earlier) => earlier.step <= edit.step);
    const joined = edits.length && join(edits.at(-1), edit);
    const later = keepsLater
      ? this.#withoutChangesOf(this.run.edits.slice(edits.length), edit.values ?? {})
      : [];
    this.run = {
      ...this.run,
      edits: [...(joined ? [...edits.slice(0, -1), joined] : [...edits, edit]), ...later],
    };
  }

  /**
   * Starts again with the settings at `step` and these `values`, of which null asks for the default. What was
   * painted is kept, except on layers that they replace. A comparison `keepsSteps`: edits stay where they were.
   */
  restart(values, step, keepsSteps) {
    const given = Object.entries(
      this.changedBy(keepsSteps ? this.run.settings : this.settingsAt(step), values),
    );
    const settings = Object.fromEntries(given.filter(([, value]) => value !== null));
    const before = this.settingsAt(Infinity);
    const changed = Object.keys(this.controls).filter(
      (name) =>
        this.controls[name].effect === "restart" && (name in values || settings[name] !== before[name]),
    );
    const replaced = changed.map((name) => this.controls[name].replaces);
    const refilled = changed.some((name) => this.controls[name].refills);
    const cleared = refilled
      ? this.run.edits.findLastIndex(({ kind, layer }) => kind === "clear" && !layer)
      : -1;
    const edits = this.run.edits.filter(
      ({ kind, layer }, index) =>
        kind === "change" || (!replaced.includes(layer) && (layer || index > cleared)),
    );
    // Drags and erasures mean something only where the particles then were.
    const kept = ({ kind, step }) =>
      kind === "add" ||
      kind === "clear" ||
      (step === 0 && (kind === "erase" || (kind === "drag" && !changed.length)));
    this.run = {
      settings,
      edits: keepsSteps
        ? this.#withoutChangesOf(edits, values)
        : edits.filter(kept).map((edit) => (edit.step ? { ...edit, step: 0 } : edit)),
    };
  }

  /** `edits` without their changes to the settings that `values` give or reset. */
  #withoutChangesOf(edits, values) {
    return edits.flatMap((edit) => {
      if (edit.kind !== "change") return edit;
      const left = Object.entries(this.changedBy(edit.values, values)).filter(([name]) => !(name in values));
      return left.length ? { ...edit, values: Object.fromEntries(left) } : [];
    });
  }

  mark() {
    const { run, undoable, redoable, gesture } = this;
    return { run, undoable, redoable, gesture };
  }

  rollBack(mark) {
    Object.assign(this, mark);
  }
}

/** The same run on built-in data. It holds no upload's id, and nothing that was read from one. */
export function withoutUploads(controls, { settings, edits }) {
  const uploads = Object.values(controls).filter((control) => "source" in control);
  const isPublic = ([name, value]) =>
    !("source" in controls[name] || "table" in controls[name]) &&
    !uploads.some(({ source, chooses = "table" }) => source === name && chooses === value);
  return { settings: Object.fromEntries(Object.entries(settings).filter(isPublic)), edits };
}

function join(first, second) {
  if (["step", "kind", "layer", "ink", "index", "radius"].some((key) => first[key] !== second[key]))
    return null;
  if (first.kind === "change") return { ...first, values: { ...first.values, ...second.values } };
  return first.points ? { ...first, points: [...first.points, ...second.points] } : second;
}
