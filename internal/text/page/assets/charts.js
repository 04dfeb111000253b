"use strict";
// Draws each <figure> from the Chart (see chart.go) that it holds as JSON.

const FONT_PX = 11;
const PRINT_WIDTH_PX = 680; // fits A4 and Letter
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const round = (v) => (Math.abs(v) >= 1000 ? Math.round(v) : Number(v.toPrecision(3)));
const extent = (values) => values.reduce(([lo, hi], v) => [Math.min(lo, v), Math.max(hi, v)], [Infinity, -Infinity]);

function clock(s) {
  if (s < 60) return `${round(s)}s`;
  const whole = Math.round(s);
  const parts = [[Math.floor(whole / 3600), "h"], [Math.floor(whole / 60) % 60, "m"], [whole % 60, "s"]];
  return parts.filter(([n]) => n > 0).map((part) => part.join("")).join("");
}

// Four digits keep the ticks of a close axis apart.
function bytes(v) {
  const [size, name] = [[1e10, "GB"], [1e6, "MB"], [1e3, "kB"]].find(([least]) => v >= least) ?? [1, "B"];
  return `${Number((v / Math.min(size, 1e9)).toPrecision(4))}${name}`;
}

const units = {
  seconds: {
    word: clock,
    incrs: [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400, 604800],
  },
  ms: { word: (v) => (v >= 1000 ? `${round(v / 1000)}s` : `${round(v)}ms`) },
  bytes: { word: bytes },
  count: { word: (v) => `${round(v)}` },
  percent: { word: (v) => `${round(v)}%` },
  nines: { word: (v) => `${Number((100 - 100 / 10 ** v).toFixed(Math.max(0, Math.ceil(v) - 1)))}%`, incrs: [1, 2, 5] },
};

// Times get a log scale when a freeze or a distant limit would flatten the lines.
function yScale(chart) {
  const values = [...chart.series.flatMap((s) => s.y), ...[...chart.limits, ...chart.marks].map((p) => p.y)];
  const sorted = values.filter((v) => v > 0).sort((a, b) => a - b);
  const top = sorted.at(-1) ?? 1;
  const median = sorted[sorted.length >> 1];
  if (chart.y === "ms" && top > 12 * median) {
    const bottom = Math.max(sorted[0], median / 100); // the states that pile up in a pause arrive with next to no gap
    return { distr: 3, range: [10 ** Math.floor(Math.log10(bottom)), top * 2.5] };
  }
  const low = chart.close ? sorted[0] ?? 0 : 0;
  const margin = (top - low || top) / 5;
  return { range: [Math.max(0, low - margin), top + margin] };
}

function axis(unit, more) {
  const { word, incrs } = units[unit];
  return {
    stroke: () => colour("faint"),
    font: `${FONT_PX}px system-ui, sans-serif`,
    grid: { stroke: () => colour("rule"), width: 1 },
    ticks: { show: false },
    values: (_, splits) => splits.map((v) => (v == null ? "" : word(v))),
    ...(incrs && { incrs }),
    ...more,
  };
}

function powersOfTen(_, __, min, max) {
  const splits = [];
  for (let v = min; v <= max; v *= 10) splits.push(v);
  return splits;
}

function shadeBands(plot, chart) {
  const { ctx, bbox } = plot;
  const inView = (x) => Math.max(bbox.left, Math.min(plot.valToPos(x, "x", true), bbox.left + bbox.width));
  ctx.save();
  for (const band of chart.bands) {
    ctx.fillStyle = colour(band.tone || "faint") + "1f";
    ctx.fillRect(inView(band.from), bbox.top, inView(band.to) - inView(band.from), bbox.height);
  }
  ctx.restore();
}

// annotate draws the limits and the marks, and has them and the bands labelled.
function annotate(plot, chart) {
  const { ctx, bbox } = plot;
  const px = uPlot.pxRatio;
  const inView = (x) => x >= plot.scales.x.min && x <= plot.scales.x.max;
  const labels = [];
  ctx.save();
  Object.assign(ctx, { strokeStyle: colour("faint"), lineWidth: px });
  ctx.setLineDash([5 * px, 4 * px]);
  for (const limit of chart.limits) {
    const y = Math.round(plot.valToPos(limit.y, "y", true));
    ctx.beginPath();
    ctx.moveTo(bbox.left, y);
    ctx.lineTo(bbox.left + bbox.width, y);
    ctx.stroke();
    labels.push({ text: limit.label, x: chart.x === "seconds" ? Infinity : 0, y: plot.valToPos(limit.y, "y") });
  }
  for (const mark of chart.marks.filter((m) => inView(m.x))) {
    ctx.fillStyle = colour(mark.tone || "ink");
    ctx.beginPath();
    ctx.arc(plot.valToPos(mark.x, "x", true), plot.valToPos(mark.y, "y", true), 3.5 * px, 0, 2 * Math.PI);
    ctx.fill();
    if (mark.label) labels.push({ text: mark.label, tone: mark.tone, x: plot.valToPos(mark.x, "x") + 4, y: plot.valToPos(mark.y, "y") });
  }
  ctx.restore();
  for (const { label, tone, from } of chart.bands.filter((b) => inView(b.from))) {
    labels.push({ text: label, tone, x: plot.valToPos(from, "x"), y: 0 });
  }
  placeLabels(plot, labels);
}

function line(view, index) {
  const { label, colour: number, dashed } = view.chart.series[index];
  const stroke = () => colour(`line${number}`) + (dashed ? "bb" : "");
  const alone = ({ data: [xs] }) => { // no line shows these points
    const { x, y } = view.chart.series[index];
    const lone = new Set(x.filter((_, i) => y[i] != null && y[i - 1] == null && y[i + 1] == null));
    return [...xs.keys()].filter((i) => lone.has(xs[i]));
  };
  return {
    label,
    stroke,
    show: !view.hidden.has(label),
    width: 1.5,
    dash: dashed ? [4 * devicePixelRatio, 3 * devicePixelRatio] : undefined,
    points: { show: false, filter: alone, size: 4, fill: stroke },
    value: (_, v) => (v == null ? "" : units[view.chart.y].word(v)),
  };
}

const joined = (chart) => uPlot.join(chart.series.map((s) => [s.x, s.y]));

// newPlot reads view.chart and view.xRange each time it draws, so that new data needs no new plot.
function newPlot(figure, view, width) {
  const { chart } = view;
  const timed = chart.x === "seconds";
  const { distr } = yScale(chart);
  // The range is asked for on a zoom too, and only the whole of the data is widened.
  const range = ({ data: [xs] }, min, max) => (xs.length < 2 || (min <= xs[0] && max >= xs.at(-1)) ? view.xRange : [min, max]);
  return new uPlot({
    width,
    height: !timed ? 210 : chart.y === "ms" || chart.close ? 160 : 105,
    padding: [8, 16, 0, 0],
    cursor: { y: false, sync: timed ? { key: "time" } : undefined },
    legend: { markers: { dash: (_, i) => (chart.series[i - 1]?.dashed ? "dotted" : "solid") } },
    scales: { x: { time: false, range }, y: { ...(distr && { distr }), range: () => yScale(view.chart).range } },
    axes: [
      axis(chart.x, { size: 24, space: 56 }),
      axis(chart.y, { size: 62, space: 24, ...(distr && { splits: powersOfTen, filter: (_, splits) => splits }) }),
    ],
    series: [{ label: " ", value: (_, v) => (v == null ? "" : units[chart.x].word(v)) }, ...chart.series.map((_, i) => line(view, i))],
    hooks: { drawClear: [(u) => shadeBands(u, view.chart)], draw: [(u) => annotate(u, view.chart)] },
  }, joined(chart), figure);
}

// draw gives a figure's plot its new data. Only if the plot's setup has to change does it make another, with the same lines hidden.
function draw(figure, view, width) {
  const { chart, plot: old } = view;
  const setup = JSON.stringify([width, colour("ink"), chart.close, yScale(chart).distr, chart.series.map((s) => s.label)]);
  if (setup === view.setup) return old.setData(joined(chart));
  view.setup = setup;
  view.hidden = new Set(old?.series.filter((s) => !s.show).map((s) => s.label));
  view.plot = newPlot(figure, view, width);
  if (old?.cursor.left >= 0) view.plot.setCursor({ left: old.cursor.left, top: old.cursor.top });
  old?.destroy();
}

const views = new Map(); // for each figure: its chart, the range of its X axis, and the plot that shows it

// drawAll brings every chart up to date, and keeps the stretch of time that the reader has zoomed to.
function drawAll() {
  const timed = () => [...views.values()].filter((view) => view.chart.x === "seconds");
  const zoomed = timed().find(({ plot, xRange }) => plot.scales.x.max - plot.scales.x.min < xRange[1] && plot.scales.x.max != null);
  const zoom = zoomed && { min: zoomed.plot.scales.x.min, max: zoomed.plot.scales.x.max };
  for (const [figure, { plot }] of views) {
    if (!figure.isConnected && views.delete(figure)) plot.destroy();
  }
  const figures = [...document.querySelectorAll("figure")];
  for (const figure of figures) {
    const chart = { limits: [], marks: [], bands: [], ...JSON.parse(figure.querySelector("script").textContent) };
    views.set(figure, Object.assign(views.get(figure) ?? {}, { chart }));
  }
  const printing = document.documentElement.classList.contains("printing");
  const widths = figures.map((figure) => (printing ? PRINT_WIDTH_PX : figure.clientWidth));
  const reach = ({ chart }) => extent([...chart.series.flatMap((s) => s.x), ...chart.marks.map((m) => m.x)])[1];
  const longest = extent(timed().map(reach))[1];
  figures.forEach((figure, i) => {
    const view = views.get(figure);
    view.xRange = [0, (view.chart.x === "seconds" ? longest : reach(view)) * 1.01 || 1];
    draw(figure, view, widths[i]);
  });
  if (zoom) timed().forEach(({ plot }) => plot.setScale("x", zoom));
}

// Paper has its own width and colours, which a canvas does not follow by itself.
function setPrinting(on) {
  document.documentElement.classList.toggle("printing", on);
  drawAll();
}

let drawnWidth = document.body.clientWidth;
drawAll();
new ResizeObserver(() => {
  if (document.body.clientWidth !== drawnWidth) drawAll();
  drawnWidth = document.body.clientWidth;
}).observe(document.body);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
