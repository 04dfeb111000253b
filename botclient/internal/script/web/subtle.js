// crypto.subtle, for hashes and HMAC. The host computes them.

const HASH_NAMES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
const keyBytes = Symbol("key");

function unsupported(what) {
  const remedy = "arena's crypto.subtle has digest and HMAC only; for more, import a package such as @noble/curves or @noble/ciphers";
  return new DOMException(`${what} is not supported: ${remedy}`, "NotSupportedError");
}

// algorithmName reads "sha-256" or {name: "SHA-256"}, and returns it as it stands among the names.
function algorithmName(algorithm, names) {
  const name = typeof algorithm === "object" ? algorithm?.name : algorithm;
  if (name === undefined) throw new TypeError(`an algorithm's name is missing: give ${names.join(" or ")}`);
  if (!names.includes(String(name).toUpperCase())) throw unsupported(name);
  return String(name).toUpperCase();
}

function bufferSource(value, what) {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return asBytes(value);
  throw new TypeError(`${what} must be bytes: for text, use new TextEncoder().encode(text)`);
}

class CryptoKey {
  get [Symbol.toStringTag]() {
    return "CryptoKey";
  }
}

function keyMaterial(format, data) {
  if (format === "raw") return bufferSource(data, "a raw key").slice();
  if (format !== "jwk") throw unsupported(`a key in the format ${format}`);
  if (data?.kty !== "oct" || typeof data.k !== "string") throw new DOMException('an HMAC key\'s JWK has kty: "oct", and k', "DataError");
  return Uint8Array.fromBase64(data.k, { alphabet: "base64url" });
}

function hmac(usage, algorithm, key, data) {
  algorithmName(algorithm, ["HMAC"]);
  if (!key?.[keyBytes]) throw new TypeError(`${usage} takes a key from "await crypto.subtle.importKey(…)"`);
  if (!key.usages.includes(usage)) throw new DOMException(`the key was not imported with the usage "${usage}"`, "InvalidAccessError");
  return host.hmac(key.algorithm.hash.name, key[keyBytes], bufferSource(data, `the data to ${usage}`));
}

crypto.subtle = {
  async digest(algorithm, data) {
    return host.digest(algorithmName(algorithm, HASH_NAMES), bufferSource(data, "the data to digest"));
  },

  async importKey(format, data, algorithm, extractable, usages) {
    const name = algorithmName(algorithm, ["HMAC"]);
    const hash = { name: algorithmName(algorithm.hash, HASH_NAMES) };
    const bytes = keyMaterial(format, data);
    usages = [...new Set(usages)];
    if (bytes.length === 0) throw new DOMException("the key is empty", "DataError");
    if (usages.length === 0 || usages.some((usage) => usage !== "sign" && usage !== "verify")) {
      throw new DOMException('an HMAC key\'s usages are "sign", "verify" or both', "SyntaxError");
    }
    const fields = { type: "secret", extractable: Boolean(extractable), algorithm: { name, hash, length: 8 * bytes.length }, usages };
    return Object.freeze(Object.assign(new CryptoKey(), fields, { [keyBytes]: bytes }));
  },

  async sign(algorithm, key, data) {
    return hmac("sign", algorithm, key, data);
  },

  async verify(algorithm, key, signature, data) {
    return bufferSource(signature, "a signature").toHex() === asBytes(hmac("verify", algorithm, key, data)).toHex();
  },
};

for (const method of ["encrypt", "decrypt", "generateKey", "deriveKey", "deriveBits", "exportKey", "wrapKey", "unwrapKey"]) {
  crypto.subtle[method] = async () => {
    throw unsupported(method);
  };
}

globals.CryptoKey = CryptoKey;
