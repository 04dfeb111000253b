// The watchdog looks at the heap only now and then. These built-ins can exhaust the machine's
// memory in a single call, which Go does not survive, so they check a large size first.

const LARGE_BYTES = 1 << 20;

function reserve(bytes) {
  const problem = host.checkMemory(bytes);
  if (problem) throw new RangeError(problem);
}

const TYPED_ARRAYS = "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float32 Float64 BigInt64 BigUint64".split(" ");
const construct = Reflect.construct;

for (const name of ["ArrayBuffer", ...TYPED_ARRAYS.map((type) => type + "Array")]) {
  const Unchecked = globalThis[name];
  const size = Unchecked.BYTES_PER_ELEMENT ?? 1;
  const Checked = function (first, second, third) {
    if (typeof first === "number" && first * size > LARGE_BYTES) reserve(first * size);
    return new.target === Checked ? new Unchecked(first, second, third) : construct(Unchecked, [first, second, third], new.target);
  };
  Object.defineProperties(Checked, Object.getOwnPropertyDescriptors(Unchecked));
  Object.setPrototypeOf(Checked, Object.getPrototypeOf(Unchecked));
  globalThis[name] = Unchecked.prototype.constructor = Checked;
}

const { repeat, padStart, padEnd } = String.prototype;

Object.assign(String.prototype, {
  repeat(count) {
    if (count * this.length > LARGE_BYTES) reserve(count * this.length);
    return repeat.call(this, count);
  },

  padStart(length, filler) {
    if (length > LARGE_BYTES) reserve(length);
    return padStart.call(this, length, filler);
  },

  padEnd(length, filler) {
    if (length > LARGE_BYTES) reserve(length);
    return padEnd.call(this, length, filler);
  },
});
