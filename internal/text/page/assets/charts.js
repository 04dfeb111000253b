"use strict";
// Draws each <figure> from the Chart (see chart.go) that it holds as JSON.

const FONT_PX = 11;
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const round = (v) => (Math.abs(v) >= 1000 ? Math.round(v) : Number(v.toPrecision(3)));
const extent = (values) => values.reduce(([lo, hi], v) => [Math.min(lo, v), Math.max(hi, v)], [Infinity, -Infinity]);

function clock(s) {
  if (s < 60) return `${round(s)}s`;
  const whole = Math.round(s);
  const parts = [[Math.floor(whole / 3600), "h"], [Math.floor(whole / 60) % 60, "m"], [whole % 60, "s"]];
  return parts.filter(([n]) => n > 0).map((part) => part.join("")).join("");
}

const units = {
  seconds: { word: clock, incrs: [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400, 604800] },
  ms: { word: (v) => (v >= 1000 ? `${round(v / 1000)}s` : `${round(v)}ms`) },
  bytes: { word: (v) => (v >= 1e9 ? `${round(v / 1e9)}GB` : `${round(v / 1e6)}MB`) },
  count: { word: (v) => `${round(v)}` },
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
  return { range: [0, top * 1.2] };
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

// annotate draws the limits and the marks. A label that would cover another tries other places first.
function annotate(plot, chart) {
  const { ctx, bbox } = plot;
  const px = devicePixelRatio;
  const height = (FONT_PX + 2) * px;
  const taken = [];
  const label = (text, x, y, fill) => {
    const width = ctx.measureText(text).width + 8 * px;
    const clamp = (left) => Math.max(bbox.left, Math.min(left, bbox.left + bbox.width - width));
    const places = [y - height, y + 2 * px].flatMap((top) => [0, -1, 1, -2].map((shift) => ({ left: clamp(x + shift * width), top, width })));
    const free = (a) => a.top >= 0 && taken.every((b) => Math.abs(a.top - b.top) >= height || a.left >= b.left + b.width || b.left >= a.left + a.width);
    const place = places.find(free) ?? places[0];
    taken.push(place);
    Object.assign(ctx, { strokeStyle: colour("card"), lineWidth: 3 * px, fillStyle: fill });
    ctx.setLineDash([]);
    ctx.strokeText(text, place.left + 4 * px, place.top);
    ctx.fillText(text, place.left + 4 * px, place.top);
  };

  ctx.save();
  Object.assign(ctx, { font: `${FONT_PX * px}px system-ui, sans-serif`, textAlign: "left", textBaseline: "top", lineJoin: "round" });
  for (const limit of chart.limits) {
    const y = Math.round(plot.valToPos(limit.y, "y", true));
    Object.assign(ctx, { strokeStyle: colour("faint"), lineWidth: px });
    ctx.setLineDash([5 * px, 4 * px]);
    ctx.beginPath();
    ctx.moveTo(bbox.left, y);
    ctx.lineTo(bbox.left + bbox.width, y);
    ctx.stroke();
    label(limit.label, chart.x === "seconds" ? Infinity : 0, y, colour("faint"));
  }
  for (const mark of chart.marks.filter((m) => m.x >= plot.scales.x.min && m.x <= plot.scales.x.max)) {
    const [x, y] = [plot.valToPos(mark.x, "x", true), plot.valToPos(mark.y, "y", true)];
    ctx.fillStyle = colour(mark.tone || "ink");
    ctx.beginPath();
    ctx.arc(x, y, 3.5 * px, 0, 2 * Math.PI);
    ctx.fill();
    if (mark.label) label(mark.label, x + 2 * px, y - px, ctx.fillStyle);
  }
  ctx.restore();
}

function line(series, unit) {
  const stroke = () => colour(`line${series.colour}`) + (series.before ? "99" : "");
  return {
    label: series.label,
    stroke,
    width: 1.5,
    dash: series.before ? [4 * devicePixelRatio, 3 * devicePixelRatio] : undefined,
    points: { show: series.y.filter((v) => v != null).length < 3, size: 5, fill: stroke },
    value: (_, v) => (v == null ? "" : units[unit].word(v)),
  };
}

function draw(figure, chart, xRange) {
  const timed = chart.x === "seconds";
  const y = yScale(chart);
  const size = () => ({ width: figure.clientWidth, height: !timed ? 210 : chart.y === "ms" ? 160 : 105 });
  const plot = new uPlot({
    ...size(),
    padding: [8, 16, 0, 0],
    cursor: { y: false, sync: timed ? { key: "time" } : undefined },
    legend: { markers: { dash: (_, i) => (chart.series[i - 1]?.before ? "dotted" : "solid") } },
    // The range is asked for on a zoom too, and only the whole of the data is widened.
    scales: { x: { time: false, range: (u, min, max) => (u.data[0].length < 2 || (min <= u.data[0][0] && max >= u.data[0].at(-1)) ? xRange : [min, max]) }, y },
    axes: [
      axis(chart.x, { size: 24, space: 56 }),
      axis(chart.y, { size: 58, space: 24, ...(y.distr && { splits: powersOfTen, filter: (_, splits) => splits }) }),
    ],
    series: [{ label: " ", value: (_, v) => (v == null ? "" : units[chart.x].word(v)) }, ...chart.series.map((s) => line(s, chart.y))],
    hooks: { draw: [(u) => annotate(u, chart)] },
  }, uPlot.join(chart.series.map((s) => [s.x ?? [], s.y])), figure);
  new ResizeObserver(() => plot.setSize(size())).observe(figure);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw(false, true));
}

const figures = [...document.querySelectorAll("figure")];
const charts = figures.map((figure) => ({ limits: [], marks: [], ...JSON.parse(figure.querySelector("script").textContent) }));
const reach = (chart) => extent([...chart.series.flatMap((s) => s.x), ...chart.marks.map((m) => m.x)])[1];
const longest = extent(charts.filter((chart) => chart.x === "seconds").map(reach))[1];
charts.forEach((chart, i) => draw(figures[i], chart, [0, (chart.x === "seconds" ? longest : reach(chart)) * 1.01 || 1]));
