"use strict";
// Keeps the page up to date. Each event holds the whole page, as a JSON string.

const events = new EventSource("events");

function show(html) {
  const next = new DOMParser().parseFromString(html, "text/html");
  // Without its charts the page is shorter for a moment, which would lose the reader's place.
  const scrolled = scrollY;
  document.title = next.title;
  document.body.className = next.body.className;
  for (const part of ["header", "main"]) document.querySelector(part).replaceWith(next.querySelector(part));
  drawAll();
  scrollTo(scrollX, scrolled);
  if (!next.body.classList.contains("live")) events.close();
}

let dragging = false;
addEventListener("pointerdown", () => (dragging = true));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (dragging = false));

events.addEventListener("page", (event) => dragging || show(JSON.parse(event.data)));
events.addEventListener("end", (event) => show(JSON.parse(event.data)));
events.addEventListener("error", () => {
  document.querySelector("h1").textContent = "NO CONTACT";
  document.querySelector("header").className = "unsure";
});
