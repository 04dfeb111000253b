// FormData and File.

class File extends Blob {
  constructor(parts, name, options = {}) {
    super(parts, options);
    this.name = String(name);
    this.lastModified = options.lastModified ?? Date.now();
  }

  get [Symbol.toStringTag]() {
    return "File";
  }
}

function formEntry(name, value, filename) {
  if (!(value instanceof Blob)) return [String(name), String(value)];
  const isReady = value instanceof File && filename === undefined;
  return [String(name), isReady ? value : new File([value], filename ?? "blob", value)];
}

class FormData extends Pairs {
  #entries = [];

  append(name, value, filename) {
    this.#entries.push(formEntry(name, value, filename));
  }

  set(name, value, filename) {
    const first = this.#entries.findIndex(matching(name));
    this.delete(name);
    this.#entries.splice(first < 0 ? this.#entries.length : first, 0, formEntry(name, value, filename));
  }

  delete(name) {
    const matches = matching(name);
    this.#entries = this.#entries.filter((entry) => !matches(entry));
  }

  get(name) {
    return this.#entries.find(matching(name))?.[1] ?? null;
  }

  getAll(name) {
    return this.#entries.filter(matching(name)).map((entry) => entry[1]);
  }

  has(name) {
    return this.#entries.some(matching(name));
  }

  *entries() {
    for (let i = 0; i < this.#entries.length; i++) yield [...this.#entries[i]];
  }

  get [Symbol.toStringTag]() {
    return "FormData";
  }
}

const withCRLF = (text) => text.replace(/\r\n?|\n/g, "\r\n");
const quoteField = (text) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;

// multipart encodes a form as the HTML standard's multipart/form-data. The Blob's type names the boundary.
function multipart(form) {
  const boundary = "arena-" + crypto.randomUUID();
  const parts = [];
  for (const [name, value] of form) {
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quoteField(withCRLF(name))}`);
    if (value instanceof File) {
      const type = value.type || "application/octet-stream";
      parts.push(`; filename=${quoteField(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, value, "\r\n");
    } else {
      parts.push(`\r\n\r\n${withCRLF(value)}\r\n`);
    }
  }
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

Object.assign(globals, { File, FormData });
