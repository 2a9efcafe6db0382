// The steps that this browser has finished, as "lesson/number".

const KEY = "itlviz/lessons";

function finished() {
  try {
    return new Set(JSON.parse(localStorage.getItem(KEY)));
  } catch {
    return new Set();
  }
}

function store(steps) {
  try {
    localStorage.setItem(KEY, JSON.stringify([...steps]));
  } catch {
    // Without storage the lessons work all the same, and only the ticks are lost.
  }
}

export function finish(lesson, number) {
  store(finished().add(`${lesson}/${number}`));
}

/** Ticks the links to a lesson's finished steps, and returns the others. */
export function showPips(element, lesson) {
  const steps = finished();
  return [...element.querySelectorAll(".pips a")].filter((pip, index) => {
    const done = pip.toggleAttribute("data-finished", steps.has(`${lesson}/${index + 1}`));
    pip.ariaLabel = `Step ${index + 1}: ${pip.title}${done ? ", finished" : ""}`;
    return !done;
  });
}

export function showCourse(course) {
  const tiles = [...course.querySelectorAll("[data-lesson]")];
  const left = tiles.map((tile) => showPips(tile, tile.dataset.lesson));
  tiles.forEach((tile, index) => tile.toggleAttribute("data-finished", !left[index].length));
  const begun = Boolean(course.querySelector("[data-finished]"));
  const [next] = left.flat();
  const goOn = course.querySelector("#go-on");
  goOn.textContent = !begun
    ? "Start the first lesson"
    : next
      ? `Go on: ${next.title}`
      : "All done. Start over";
  goOn.onclick = () => (next ?? course.querySelector(".pips a")).click();
  course.querySelector(".course-footing").hidden = !begun;
  course.querySelector("#forget-progress").onclick = () => (store([]), showCourse(course), goOn.focus());
}
