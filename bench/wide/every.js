// Calls action(1), action(2) and so on, rate times a second and without drift. It returns a function that stops that.
module.exports = function every(rate, action) {
  const began = performance.now();
  let timer;
  function run(count) {
    timer = setTimeout(run, Math.max(0, began + (1000 * count) / rate - performance.now()), count + 1);
    action(count);
  }
  run(1);
  return () => clearTimeout(timer);
};
