// Blob and crypto.

const blobBytes = Symbol("bytes");

// asBytes returns the bytes of a buffer, a view or a Blob without copying them, and undefined for any other value.
function asBytes(value) {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  return value?.[blobBytes];
}

class Blob {
  constructor(parts = [], { type = "" } = {}) {
    const pieces = Array.from(parts, (part) => asBytes(part) ?? host.encode(String(part)));
    this.type = String(type).toLowerCase();
    this.size = pieces.reduce((size, piece) => size + piece.length, 0);
    this[blobBytes] = new Uint8Array(this.size);
    let offset = 0;
    for (const piece of pieces) {
      this[blobBytes].set(piece, offset);
      offset += piece.length;
    }
  }

  slice(start, end, type) {
    return new Blob([this[blobBytes].subarray(start, end)], { type });
  }

  async bytes() {
    return this[blobBytes].slice();
  }

  async arrayBuffer() {
    return this[blobBytes].slice().buffer;
  }

  async text() {
    return host.decode(this[blobBytes]);
  }

  get [Symbol.toStringTag]() {
    return "Blob";
  }
}

const MAX_RANDOM_BYTES = 65536;

const crypto = {
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || !/int/i.test(array[Symbol.toStringTag])) {
      throw new DOMException("getRandomValues takes a typed array of integers", "TypeMismatchError");
    }
    if (array.byteLength > MAX_RANDOM_BYTES) {
      throw new DOMException(`getRandomValues fills at most ${MAX_RANDOM_BYTES} bytes`, "QuotaExceededError");
    }
    host.fillRandom(array);
    return array;
  },

  randomUUID() {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    bytes[6] = (bytes[6] & 0x0f) | 0x40; // version 4
    bytes[8] = (bytes[8] & 0x3f) | 0x80; // RFC 9562's variant
    return bytes.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};

Object.assign(globals, { Blob, crypto });
