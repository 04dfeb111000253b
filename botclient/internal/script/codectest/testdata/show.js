// show writes a value as text that is the same on Node and in goja if the value is.
function show(value) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Uint8Array) return `<${value.join(" ")}>`;
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (Array.isArray(value)) return `[${value.map(show)}]`;
  return `{${Object.keys(value).sort().map((key) => `${show(key).slice(1, -1)}:${show(value[key])}`)}}`;
}
