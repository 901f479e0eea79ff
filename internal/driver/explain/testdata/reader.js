"use strict";
// Uses the pages as a reader would, in a frame, and posts what it saw to the test.

const frame = document.querySelector("iframe");
const seen = {};
const $ = (selector) => frame.contentDocument.querySelector(selector);
const all = (selector) => [...frame.contentDocument.querySelectorAll(selector)];
const pause = () => new Promise((done) => setTimeout(done, 50));
const press = (element, key) => element.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const shownMethods = () => all("tbody tr:not([hidden]) a").map((a) => a.textContent).join(" ");
const marked = () => [...new Set(all("#c .match").map((span) => span.dataset.at))].join(" ");

// Gives up quietly, so that the test says what was there instead.
async function until(isSo) {
  for (let tries = 0; tries < 200 && !isSo(); tries++) await pause();
}

async function navigate(go) {
  await new Promise((done) => {
    frame.onload = done;
    go();
  });
  await pause(); // a navigation during the load event would not be a step in the history
}

async function readMarkup() {
  await navigate(() => (frame.src = "markup.html#f1-4"));
  seen.markup = frame.contentDocument.documentElement.outerHTML;
}

async function readLines() {
  await navigate(() => (frame.src = "gem.html"));
  seen.start = $("#start li").textContent;
  seen.time = $("#f2-5 .time").textContent + " " + ($("#f2-5 meter")?.value > 0);

  $("#f1-12").click();
  seen.markedForExit = marked();
  seen.harmlessExit = $("#remarks").textContent;

  $("#f1-5").click();
  seen.markedForCaller = marked();
  seen.callerColour = $("#f1-5").className;
  seen.callerRemarks = $("#remarks").textContent;
  $("#remarks a")?.click();
  await until(() => $("#f2-5[aria-current]"));
  seen.traced = $("#chosen").textContent;

  $("#f2-5").click();
  press($("#source"), "ArrowUp");
  seen.address = frame.contentWindow.location.hash;
}

async function readTable() {
  seen.tabStops = String(all("tbody a").filter((a) => a.tabIndex >= 0).length);
  const first = all("tbody a").find((a) => a.textContent === "Left.total");
  press(first, "ArrowDown");
  seen.nextRow = frame.contentDocument.activeElement.textContent + " " + frame.contentDocument.activeElement.tabIndex;

  frame.style.width = "400px";
  await until(() => frame.contentWindow.innerWidth === 400);
  $("#methods").scrollLeft = 10000;
  const box = first.getBoundingClientRect();
  seen.narrow = `scrolled ${$("#methods").scrollLeft > 0}, in view ${box.left >= 0 && box.right <= 400}`;

  $("#filter").focus();
  frame.contentDocument.execCommand("insertText", false, "right");
  seen.filtered = shownMethods();
  await navigate(() => frame.contentWindow.location.assign("markup.html"));
  await navigate(() => history.back());
  await until(() => shownMethods() === seen.filtered);
  seen.afterBack = $("#filter").value + ": " + shownMethods();
}

async function read() {
  try {
    await readMarkup();
    await readLines();
    await readTable();
  } catch (error) {
    seen.error = error.stack;
  }
  fetch("seen", { method: "POST", body: JSON.stringify(seen) });
}
addEventListener("load", () => setTimeout(read));
