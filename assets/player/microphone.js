// Records a clip, until its button is pressed again.

const MOST_SECONDS = 15;
const recorders = new WeakMap();

/** Resolves to the clip as a file. It resolves to nothing for the press that stops it, and after `signal`. */
export async function record(button, signal) {
  // While the browser asks for permission, there is an entry but no recorder yet.
  if (recorders.has(button)) return recorders.get(button)?.stop();
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the microphone only on localhost and HTTPS. Upload a clip instead.");
  }
  const label = button.textContent;
  let stream, timer;
  recorders.set(button, null);
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
      throw new Error("There is no microphone, or the browser was not allowed to use it.");
    });
    if (signal.aborted) return;
    const recorder = new MediaRecorder(stream);
    timer = setTimeout(() => recorder.stop(), 1000 * MOST_SECONDS);
    signal.addEventListener("abort", () => recorder.stop());
    recorders.set(button, recorder);
    button.textContent = "● Stop";
    recorder.start();
    const { data } = await new Promise((resolve) => (recorder.ondataavailable = resolve));
    if (!signal.aborted) return new File([data], "Microphone clip");
  } finally {
    clearTimeout(timer);
    for (const track of stream?.getTracks() ?? []) track.stop();
    recorders.delete(button);
    button.textContent = label;
  }
}
