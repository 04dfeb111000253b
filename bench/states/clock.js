// Calls action 20 times a second. Unlike setInterval, it does not drift.
module.exports = function everyTick(action) {
  let next = performance.now();
  function run() {
    next += 50;
    setTimeout(run, Math.max(0, next - performance.now()));
    action();
  }
  run();
};
