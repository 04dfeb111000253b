// Runs motion.js against a simulated server on a made-up clock, and returns what went wrong.
import("/motion.js").then(({ Interpolator, Predictor }) => {
  const [PERIOD, FRAME, SPEED, RIGHT, PRESS, RELEASE] = [50, 10, 0.2, 8, 510, 1530];
  const problems = [];
  for (const latency of [0, 30, 120]) {
    const expect = (ok, what) => ok || problems.push(`${latency} ms each way: ${what}`);
    const [own, others] = [new Predictor(PERIOD, { width: 1000, height: 1000 }), new Interpolator(PERIOD)];
    const inputs = [0, PRESS, RELEASE].map((at, i) => ({ at, seq: i + 1, keys: at === PRESS ? RIGHT : 0 }));
    const arrivals = new Map();
    let [x, last] = [100, undefined];
    for (let now = 0; now <= 2500; now += FRAME) {
      for (const input of inputs) if (input.at === now) own.press(input.seq, input.keys, now);
      if (now % PERIOD === 0) {
        const [tick, applied] = [now / PERIOD, inputs.findLast((input) => input.at + latency <= now)];
        if (applied?.keys) x += SPEED * PERIOD;
        const jitter = tick * 7 % 4 * FRAME;
        arrivals.set(now + latency + jitter, { tick, ack: applied?.seq ?? 0, players: [{ id: 1, x, y: 0 }] });
      }
      const state = arrivals.get(now);
      if (state) {
        own.confirm(state.players[0], state, now);
        others.add(state, now);
      }
      const shown = { own: own.at(now)?.x, other: others.at(now)[0]?.x };
      if (now > PRESS) {
        const [ownStep, otherStep] = [shown.own - last.own, shown.other - last.other];
        expect(now > RELEASE || ownStep > 0.3 * SPEED * FRAME, `the own player stalls at ${now}: ${ownStep}`);
        expect(Math.abs(ownStep) < 2 * SPEED * FRAME, `the own player jumps at ${now}: ${ownStep}`);
        expect(otherStep >= 0 && otherStep < 2 * SPEED * FRAME, `another player jumps at ${now}: ${otherStep}`);
        expect(now < 1000 || now > RELEASE || otherStep > 0.5 * SPEED * FRAME, `another player stalls at ${now}: ${otherStep}`);
      }
      last = shown;
    }
    expect(Math.abs(last.own - x) < 0.5 && last.other === x, `they end at ${last.own} and ${last.other}, not ${x}`);
  }
  return problems;
});
