// Reads the packets of itlviz/web/wire.py.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};
const GAP = 65535;

export function unpack(bytes, onUnrounded) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const arraysStart = bytes.byteOffset + 4 + length;
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + length)), (_, value) => {
    if (value?.dtype) return new ARRAYS[value.dtype](bytes.buffer, arraysStart + value.offset, value.length);
    if (!(value?.levels instanceof Uint16Array)) return value;
    const xy = unrounded(value);
    onUnrounded?.(xy);
    return xy;
  });
}

export function readFrame(bytes) {
  let size = bytes.length;
  const frame = unpack(bytes, (xy) => (size += xy.byteLength));
  return { ...frame, bytes: size, stale: false };
}

function unrounded({ levels, origin, unit }) {
  const xy = new Float32Array(levels.length);
  for (let i = 0; i < xy.length; i++)
    xy[i] = levels[i] === GAP ? NaN : origin[i & 1] + levels[i] * unit[i & 1];
  return xy;
}
