import { setTimeout } from "node:timers/promises";
import { active, addr, bots, inputRate } from "./arena.cjs";

await setTimeout(20); // a frame passes
console.log(`active=${active} ${addr} ${bots[0].index} ${bots.length} ${inputRate}`);
const [first, second = first] = bots;
first.waiting();
second.joined("café\n7 finished");
second.input(12);
second.ticked({ tick: 9007199254740993n, ack: 12, tickMs: 0.75 });
first.ticked({ tick: undefined, ack: 0, tickMs: null });
first.ticked();
first.record("login", 41.25);
first.count("kills");
first.fail("€".repeat(50000));
first.refused("full");
second.finished();
process.exit();
