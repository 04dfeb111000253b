"use strict";

// placeLabels puts each label beside its point, given in CSS pixels of the plot's area. A label
// that would cover another tries other places, and is listed under the chart if none is free.
function placeLabels(plot, labels) {
  const HEIGHT = 13;
  const GAP = 8;
  const area = plot.bbox.width / uPlot.pxRatio;
  const taken = [];
  const unplaced = [];
  const isFree = (a) => a.top >= -8 && a.width <= area &&
    taken.every((b) => Math.abs(a.top - b.top) >= HEIGHT || a.left >= b.left + b.width || b.left >= a.left + a.width);

  plot.root.querySelectorAll(".label, .note").forEach((old) => old.remove());
  for (const { text, tone, x, y } of labels) {
    const label = Object.assign(document.createElement("span"), { className: `label ${tone ?? ""}`, textContent: text });
    plot.over.append(label);
    const width = label.offsetWidth + 2;
    const start = x + width <= area ? x : Math.min(x - GAP, area) - width; // at the right edge it goes before its point
    const lefts = [0, -1, 1, -2, 2].map((shift) => Math.max(0, Math.min(start + shift * width, area - width)));
    const place = lefts.flatMap((left) => [y - HEIGHT - 1, y + 2].map((top) => ({ left, top, width }))).find(isFree);
    if (place) {
      taken.push(place);
      Object.assign(label.style, { left: `${place.left}px`, top: `${place.top}px` });
    } else {
      label.remove();
      unplaced.push(text);
    }
  }
  if (unplaced.length > 0) {
    plot.root.append(Object.assign(document.createElement("p"), { className: "note", textContent: `Also shown: ${unplaced.join("; ")}.` }));
  }
}
