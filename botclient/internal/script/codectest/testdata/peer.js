// Evaluates each line of its input, with protobufjs and @msgpack/msgpack at hand, and answers with a line.
const fs = require("fs");
const msgpack = require("@msgpack/msgpack");
const protobuf = require("protobufjs");

(0, eval)(fs.readFileSync(`${__dirname}/show.js`, "utf8"));
const root = protobuf.loadSync(`${__dirname}/everything.proto`).resolveAll();
const Everything = root.lookupType("test.Everything");

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const unhex = (text) => new Uint8Array(Buffer.from(text, "hex"));
const narrow = (n) => (Number.isSafeInteger(Number(n)) ? Number(n) : n);

// narrowAll applies arena's rule for integers to what @msgpack/msgpack decoded.
function narrowAll(value) {
  if (typeof value === "bigint") return narrow(value);
  if (typeof value !== "object" || value === null || value instanceof Uint8Array || value instanceof Date) return value;
  if (Array.isArray(value)) return value.map(narrowAll);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, narrowAll(inner)]));
}

// plain gives a message of protobufjs the shape of arena's: an implicit default is an own property, and no integer is a Long.
function plain(type, message) {
  const result = {};
  for (const field of type.fieldsArray) {
    const one = (value) => {
      if (field.resolvedType instanceof protobuf.Type) return plain(field.resolvedType, value);
      if (field.type === "bytes") return new Uint8Array(value);
      return protobuf.util.Long.isLong(value) ? narrow(BigInt(value.toString())) : value;
    };
    const value = message[field.name];
    if (field.map) {
      const name = (key) => (field.keyType.endsWith("64") ? protobuf.util.longFromKey(key, field.keyType[0] === "u").toString() : key);
      result[field.name] = Object.fromEntries(Object.entries(value).map(([key, inner]) => [name(key), one(inner)]));
    } else if (field.repeated) {
      result[field.name] = value.map(one);
    } else if (Object.hasOwn(message, field.name) || !(field.partOf || field.resolvedType instanceof protobuf.Type)) {
      result[field.name] = one(value);
    }
  }
  return result;
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  try {
    console.log(eval(line));
  } catch (error) {
    console.log(`Node threw ${error}`.replaceAll("\n", " "));
  }
});
