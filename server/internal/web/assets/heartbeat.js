// @ts-check
// Runs as a worker. Browsers slow a hidden tab's own timers to one a minute, which the server would take for idleness.

setInterval(() => postMessage(null), 250);
