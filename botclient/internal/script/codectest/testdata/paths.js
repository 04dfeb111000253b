// What bot.offload's paths mean, in terms of a decoded message.

const isMap = (v) => typeof v === "object" && v !== null && !Array.isArray(v) && !(v instanceof Uint8Array || v instanceof Date) &&
  !(Object.getPrototypeOf(v) !== Object.prototype && v.data instanceof Uint8Array); // which is an extension

// keysOf includes what a protobuf message inherits: its unset fields and its oneofs.
function keysOf(map) {
  const inherited = Object.getPrototypeOf(map);
  return [...Object.keys(map), ...(inherited === Object.prototype ? [] : Object.getOwnPropertyNames(inherited))];
}

function follow(v, step) {
  if (typeof step === "object") return Array.isArray(v) ? v.find((element) => follow(element, step.key) === step.want) : undefined;
  return (Array.isArray(v) && step !== "length") || (isMap(v) && keysOf(v).includes(step)) ? v[step] : undefined;
}

// A path cannot name a key that the decoder has mended, or one that is null or a float.
const canName = (key) => !/\ufffd|^(null|NaN|-?Infinity|-?\d+[.e].*|-?\d{16,})$/.test(key);

// choosePath makes a step for each choice. Most lead to a value, and some do not.
function choosePath(v, choices) {
  const path = [];
  for (const choice of choices) {
    let step = ["0", "a", "next", "scalars"][choice % 4];
    if (Array.isArray(v)) {
      step = String((choice >> 1) % (v.length + 1));
      const element = v[step], keys = isMap(element) ? keysOf(element).filter(canName) : [];
      const key = keys[choice % keys.length], want = element?.[key];
      const canSearch = ["boolean", "string"].includes(typeof want) ? !/\ufffd/.test(want) : Math.abs(typeof want === "number" ? want : NaN) < 2 ** 53;
      if (choice % 2 && key !== undefined && canSearch) step = { key, want };
    } else if (isMap(v)) {
      const keys = keysOf(v).filter(canName);
      step = keys[choice % (keys.length + 1)] ?? step;
    } else if (choice % 16) {
      break;
    }
    path.push(step);
    v = follow(v, step);
  }
  return path;
}

// showAt shows a scalar, and only the kind of anything else.
function showAt(v, path) {
  v = path.reduce(follow, v);
  return Array.isArray(v) ? "array" : isMap(v) ? "object" : typeof v === "object" && v && !(v instanceof Uint8Array) ? "extension" : show(v);
}

function showWith(v, path, n) {
  if (path.length === 0) return show(n);
  path.slice(0, -1).reduce(follow, v)[path.at(-1)] = n;
  return show(v);
}
