// Reads the packets of itlviz/web/wire.py.

const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, float32: Float32Array, float64: Float64Array };

export function unpack(bytes) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const arraysStart = bytes.byteOffset + 4 + length;
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + length)), (_, value) =>
    value?.dtype ? new ARRAYS[value.dtype](bytes.buffer, arraysStart + value.offset, value.length) : value,
  );
}

export function readFrame(bytes) {
  const frame = { ...unpack(bytes), bytes: bytes.length, stale: false };
  for (const mark of Object.values(frame.panels).flatMap((panel) => panel.marks)) {
    if (mark.type !== "Points") continue;
    const { xy: levels, origin, unit } = mark;
    mark.xy = new Float32Array(levels.length);
    for (let i = 0; i < levels.length; i++) mark.xy[i] = origin[i & 1] + levels[i] * unit[i & 1];
    frame.bytes += mark.xy.byteLength;
  }
  return frame;
}
