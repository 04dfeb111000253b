// What the example servers share.
"use strict";

// every calls step(1), step(2) and so on, without the drift of setInterval. It returns a function that stops that.
exports.every = (periodMs, step) => {
  const began = performance.now();
  let timer;
  const schedule = (tick) => {
    const run = () => {
      schedule(tick + 1);
      step(tick);
    };
    timer = setTimeout(run, Math.max(0, began + tick * periodMs - performance.now()));
  };
  schedule(1);
  return () => clearTimeout(timer);
};

// listen serves on loopback, and prints the address. Port 0 takes a free one.
exports.listen = (server, port) => {
  server.listen(Number(port), "127.0.0.1", () => console.log(`listening on 127.0.0.1:${server.address().port}`));
};
