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
  if (chart.y === "ms" && top > 12 * sorted[sorted.length >> 1]) {
    return { distr: 3, range: [10 ** Math.floor(Math.log10(sorted[0])), top * 2.5] };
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
  ctx.fillStyle = colour("faint") + "1f";
  for (const band of chart.bands) ctx.fillRect(inView(band.from), bbox.top, inView(band.to) - inView(band.from), bbox.height);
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
  for (const band of chart.bands.filter((b) => inView(b.from))) labels.push({ text: band.label, x: plot.valToPos(band.from, "x"), y: 0 });
  placeLabels(plot, labels);
}

function line(series, unit) {
  const stroke = () => colour(`line${series.colour}`) + (series.dashed ? "bb" : "");
  const isAlone = (i) => series.y[i] != null && series.y[i - 1] == null && series.y[i + 1] == null;
  const alone = new Set(series.x.filter((_, i) => isAlone(i))); // no line shows these
  return {
    label: series.label,
    stroke,
    width: 1.5,
    dash: series.dashed ? [4 * devicePixelRatio, 3 * devicePixelRatio] : undefined,
    points: { show: false, filter: (u) => [...u.data[0].keys()].filter((i) => alone.has(u.data[0][i])), size: 4, fill: stroke },
    value: (_, v) => (v == null ? "" : units[unit].word(v)),
  };
}

function draw(figure, chart, xRange, width) {
  const timed = chart.x === "seconds";
  const y = yScale(chart);
  // The range is asked for on a zoom too, and only the whole of the data is widened.
  const range = ({ data: [xs] }, min, max) => (xs.length < 2 || (min <= xs[0] && max >= xs.at(-1)) ? xRange : [min, max]);
  const plot = new uPlot({
    width,
    height: !timed ? 210 : chart.y === "ms" || chart.close ? 160 : 105,
    padding: [8, 16, 0, 0],
    cursor: { y: false, sync: timed ? { key: "time" } : undefined },
    legend: { markers: { dash: (_, i) => (chart.series[i - 1]?.dashed ? "dotted" : "solid") } },
    scales: { x: { time: false, range }, y },
    axes: [
      axis(chart.x, { size: 24, space: 56 }),
      axis(chart.y, { size: 62, space: 24, ...(y.distr && { splits: powersOfTen, filter: (_, splits) => splits }) }),
    ],
    series: [{ label: " ", value: (_, v) => (v == null ? "" : units[chart.x].word(v)) }, ...chart.series.map((s) => line(s, chart.y))],
    hooks: { drawClear: [(u) => shadeBands(u, chart)], draw: [(u) => annotate(u, chart)] },
  }, uPlot.join(chart.series.map((s) => [s.x, s.y])), figure);
  const zoom = () => (timed && plot.scales.x.max - plot.scales.x.min < xRange[1] ? { ...plot.scales.x } : null);
  return { plot, timed, zoom };
}

let drawn = [];

// drawAll draws every chart afresh, and keeps the stretch of time that the reader has zoomed to.
function drawAll() {
  const zoomed = drawn.map((d) => d.zoom()).find(Boolean);
  const printing = document.documentElement.classList.contains("printing");
  const figures = [...document.querySelectorAll("figure")];
  const widths = figures.map((figure) => (printing ? PRINT_WIDTH_PX : figure.clientWidth));
  const charts = figures.map((figure) => ({ limits: [], marks: [], bands: [], ...JSON.parse(figure.querySelector("script").textContent) }));
  const reach = (chart) => extent([...chart.series.flatMap((s) => s.x), ...chart.marks.map((m) => m.x)])[1];
  const longest = extent(charts.filter((chart) => chart.x === "seconds").map(reach))[1];
  const old = drawn;
  drawn = charts.map((chart, i) => draw(figures[i], chart, [0, (chart.x === "seconds" ? longest : reach(chart)) * 1.01 || 1], widths[i]));
  old.forEach((d) => d.plot.destroy());
  if (zoomed) drawn.filter((d) => d.timed).forEach((d) => d.plot.setScale("x", { min: zoomed.min, max: zoomed.max }));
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
