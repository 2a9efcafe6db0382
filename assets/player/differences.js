// What tells two runs apart, in words.

/**
 * For each of two runs, the settings in which they differ at any step. `filled` are a run's settings as the
 * server completed them, and `nameOf` gives an upload's name.
 */
export function differences(controls, runs, nameOf) {
  const captions = runs.map(() => []);
  for (const [name, control] of Object.entries(controls)) {
    if (control.effect === "view") continue;
    const courses = runs.map(({ run, filled }) => courseOf(name, run, filled));
    if (JSON.stringify(courses[0]) === JSON.stringify(courses[1])) continue;
    const stage = ([step, value]) => inWords(control, value, nameOf) + (step ? ` from step ${step}` : "");
    courses.forEach((course, k) =>
      captions[k].push(`${control.label}: ${course.map(stage).join(", then ")}`),
    );
  }
  const [these, those] = runs.map(({ run }) =>
    JSON.stringify(run.edits.filter(({ kind }) => kind !== "change")),
  );
  if (these !== those) captions[1].push("other points");
  return captions.map((parts) => parts.join(" · "));
}

/** The values that a setting takes, each after the step from which it holds. */
function courseOf(name, { settings, edits }, filled) {
  const changes = edits.filter(({ values }) => values && name in values);
  const first = settings[name] ?? (changes.length ? "" : filled[name]);
  return [...new Map([[0, first], ...changes.map(({ step, values }) => [step, values[name]])])];
}

function inWords(control, value, nameOf) {
  if ("source" in control)
    return value
      ? value
          .split(" ")
          .map((id) => nameOf(id) || "a file")
          .join(" + ")
      : "none";
  if (control.kind === "Toggle") return value ? "on" : "off";
  return (control.options ?? control.automatic)?.[value] ?? (value === "" ? "automatic" : value);
}
