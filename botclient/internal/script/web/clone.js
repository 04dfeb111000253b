// structuredClone.

const ERROR_CLASSES = { Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

// copyFields copies an object's own enumerable properties. Assigning to __proto__ would set the prototype.
function copyFields(from, to, copies) {
  for (const key of Object.keys(from)) {
    const value = cloneValue(from[key], copies);
    if (key === "__proto__") Object.defineProperty(to, key, { value, writable: true, enumerable: true, configurable: true });
    else to[key] = value;
  }
  return to;
}

function cloneView(view, copies) {
  const View = globalThis[view[Symbol.toStringTag]];
  return new View(cloneValue(view.buffer, copies), view.byteOffset, View === DataView ? view.byteLength : view.length);
}

function cloneError(error) {
  if (error instanceof DOMException) return new DOMException(error.message, error.name);
  return Object.defineProperty(new (ERROR_CLASSES[error.name] ?? Error)(error.message), "stack", { value: error.stack });
}

// cloneValue keeps each object's copy in copies, so that cycles and shared parts stay what they are.
function cloneValue(value, copies) {
  const type = typeof value;
  if (value === null || (type !== "object" && type !== "function" && type !== "symbol")) return value;
  if (copies.has(value)) return copies.get(value);
  const keep = (copy) => (copies.set(value, copy), copy);
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  switch (type === "object" && kind) {
    case "Object":
      return copyFields(value, keep({}), copies);
    case "Array":
      return copyFields(value, keep(new Array(value.length)), copies);
    case "Map": {
      const map = keep(new Map());
      for (const [key, element] of [...value]) map.set(cloneValue(key, copies), cloneValue(element, copies));
      return map;
    }
    case "Set": {
      const set = keep(new Set());
      for (const element of [...value]) set.add(cloneValue(element, copies));
      return set;
    }
    case "Date":
      return keep(new Date(value.getTime()));
    case "RegExp":
      return keep(new RegExp(value.source, value.flags));
    case "Boolean":
    case "Number":
    case "String":
    case "BigInt":
      return keep(Object(value.valueOf()));
    case "ArrayBuffer":
      return keep(value.slice(0));
    case "Error": {
      const error = keep(cloneError(value));
      if (Object.hasOwn(value, "cause")) Object.defineProperty(error, "cause", { value: cloneValue(value.cause, copies), writable: true });
      return error;
    }
    case "Blob":
      return keep(new Blob([value], value));
    case "File":
      return keep(new File([value], value.name, value));
    case "CryptoKey":
      return value; // it cannot change
  }
  if (ArrayBuffer.isView(value)) return keep(cloneView(value, copies));
  // A class of the script's own may have a tag too, so only the built-in ones are refused.
  if (type === "object" && !(kind in globalThis) && kind !== "Generator") return copyFields(value, keep({}), copies);
  throw new DOMException(`structuredClone cannot copy a ${kind}`, "DataCloneError");
}

globals.structuredClone = function structuredClone(value) {
  return cloneValue(value, new Map());
};
