// These built-ins follow a cycle in the script's data on Go's stack, and Go does not survive its overflow.
// With a function of JavaScript at each level, the limit on nested calls stops them first.

const { flat, flatMap } = Array.prototype;
const errorToString = Error.prototype.toString;

function flatten(array, depth) {
  if (!(depth >= 2)) return flat.call(array, depth);
  return flatMap.call(array, (element) => (Array.isArray(element) ? flatten(element, depth - 1) : element));
}

Object.assign(Array.prototype, {
  flat(depth = 1) {
    return flatten(this, depth);
  },
});

Object.assign(Error.prototype, {
  toString() {
    return errorToString.call(this);
  },
});
