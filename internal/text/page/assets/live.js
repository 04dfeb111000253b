"use strict";
// Keeps the page up to date by long polling: "?after=TAG" is answered as soon as there is a newer page, or with 204 after a moment.
// A stream would hold one of the six connections that a browser gives a host, and a timer would hardly run in a hidden tab.

const ANSWER_S = 10;
const RETRY_MS = 1000;

// show changes the page in place, so that the reader keeps the selection, the zoom and the place under the pointer.
function show(html) {
  const next = new DOMParser().parseFromString(html, "text/html");
  document.title = next.title;
  document.body.className = next.body.className;
  keepingSelection(() => {
    for (const part of ["header", "main"]) {
      morphdom(document.querySelector(part), next.querySelector(part), {
        getNodeKey: (node) => node.dataset?.key,
        onBeforeElChildrenUpdated: (shown, wanted) => {
          if (shown.tagName !== "FIGURE") return true;
          shown.querySelector("script").replaceWith(wanted.querySelector("script")); // the rest is drawAll's
          return false;
        },
      });
    }
  });
  drawAll();
}

// keepingSelection selects the same place again, since a browser drops the selection from text that changes.
function keepingSelection(change) {
  const selection = getSelection();
  const ends = [[selection.anchorNode, selection.anchorOffset], [selection.focusNode, selection.focusOffset]];
  const hadSelection = !selection.isCollapsed;
  change();
  if (hadSelection && ends.every(([node]) => node.isConnected)) {
    selection.setBaseAndExtent(...ends.flatMap(([node, offset]) => [node, Math.min(offset, node.length ?? node.childNodes.length)]));
  }
}

// showNoContact heads the last page with the reason. The next page that arrives undoes all of it.
function showNoContact(reason, lastContact) {
  const heading = document.querySelector("h1");
  document.title = document.title.replace(heading.textContent, "NO CONTACT");
  heading.textContent = "NO CONTACT";
  document.querySelector("header").className = "unsure";
  const notice = document.querySelector("#contact");
  const text = `${reason} This page shows the run as it was at ${lastContact.toLocaleTimeString()}, and tries again every second.`;
  if (notice.textContent !== text) notice.textContent = text;
}

// nextPage returns the page that follows the one with this tag, or no html if there is none yet. It throws the reason if it cannot ask.
async function nextPage(tag) {
  let answer, html;
  try {
    answer = await fetch(`?after=${encodeURIComponent(tag)}`, { cache: "no-store", signal: AbortSignal.timeout(ANSWER_S * 1000) });
    html = await answer.text();
  } catch (error) {
    throw new Error(error.name === "TypeError"
      ? `Nothing answers at ${location.host}: arena has exited, or the network is down.`
      : `arena has not answered for ${ANSWER_S} s: it is paused or overloaded, or the network is down.`);
  }
  if (!answer.ok || !answer.headers.has("Arena-Page")) {
    throw new Error(`Something other than arena answers at ${location.host}, with status ${answer.status}.`);
  }
  return { html, tag: answer.headers.get("Arena-Page") };
}

async function follow() {
  let tag = "";
  let lastContact = new Date();
  while (document.body.classList.contains("live")) {
    try {
      const next = await nextPage(tag);
      if (next.html) show(next.html);
      [tag, lastContact] = [next.tag, new Date()];
    } catch (error) {
      showNoContact(error.message, lastContact);
      tag = "";
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

follow();
