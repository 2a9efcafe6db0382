// Records a clip, until its button is pressed again.

const MOST_SECONDS = 15;
const recorders = new WeakMap();

/** Resolves to the clip as a file, or to nothing for the press that stops it. */
export async function record(button) {
  if (recorders.has(button)) return recorders.get(button).stop();
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the microphone only on localhost and HTTPS. Upload a clip instead.");
  }
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
    throw new Error("There is no microphone, or the browser was not allowed to use it.");
  });
  const recorder = new MediaRecorder(stream);
  const timer = setTimeout(() => recorder.stop(), 1000 * MOST_SECONDS);
  const label = button.textContent;
  recorders.set(button, recorder);
  button.textContent = "● Stop";
  recorder.start();
  const { data } = await new Promise((resolve) => (recorder.ondataavailable = resolve));
  clearTimeout(timer);
  for (const track of stream.getTracks()) track.stop();
  recorders.delete(button);
  button.textContent = label;
  return new File([data], "Microphone clip");
}
