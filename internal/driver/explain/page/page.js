"use strict";
// Text from the gem only ever moves as textContent or as cloned nodes, never as markup.

const byId = (id) => document.getElementById(id);
const source = byId("source");
const cPane = byId("c");
const tableBody = document.querySelector("tbody");
const rows = [...tableBody.rows];

// The method table.

function sortBy(header) {
  const isNumber = header.classList.contains("number");
  const was = header.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : isNumber;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const collator = new Intl.Collator("en", { numeric: true });
  const compare = isNumber ? (a, b) => a - b : collator.compare;
  const keyed = rows.map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, key: cell.dataset.key ?? cell.textContent };
  });
  keyed.sort((a, b) => (descending ? compare(b.key, a.key) : compare(a.key, b.key)));
  tableBody.replaceChildren(...keyed.map(({ row }) => row));
  byId("methods").scrollTop = 0;
}

function filterBy(text) {
  const words = text.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const haystack = [...row.cells].slice(0, 3).map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => haystack.includes(word));
  }
  if (!tabStop || tabStop.hidden) moveTabStop(shownRows()[0]);
}

const shownRows = () => [...tableBody.rows].filter((row) => !row.hidden);

// The whole table is one stop for the Tab key, and the arrow keys move within it.
let tabStop;

function moveTabStop(row) {
  if (!row || row.hidden) return;
  if (tabStop) tabStop.querySelector("a").tabIndex = -1;
  tabStop = row;
  row.querySelector("a").tabIndex = 0;
}

function stepRow(from, by) {
  const shown = shownRows();
  const row = shown[shown.indexOf(from) + by];
  if (!row) return;
  chooseRow(row);
  remember(chosenLine);
  row.querySelector("a").focus();
}

// The C pane.

let shownMethod;
let matches = [];
let matchIndex = 0;

// showC cuts a method's C into runs: each starts at a Ruby position, or where the exits or a function begin.
function showC(method) {
  if (method === shownMethod) return;
  shownMethod = method;
  const text = byId("c" + method)?.content.textContent ?? "";
  const runs = text.split(/^(?=  \/\* .+:\d+ \*\/$|\w+: AOT_COLD_LABEL|\/\* |}$)/m);
  const pieces = document.createDocumentFragment();
  for (const run of runs) {
    const span = pieces.appendChild(document.createElement("span"));
    span.textContent = run;
    span.dataset.at = /^ {2}\/\* (.+:\d+) \*\//.exec(run)?.[1] ?? "";
  }
  cPane.replaceChildren(pieces);
  cPane.scrollTo(0, 0);
}

function markC(file, number) {
  // The C's comments name a file within its gem, and the page may have the gem's directory before that.
  const at = `/${file}:${number}`;
  for (const span of matches) span.classList.remove("match");
  matches = [...cPane.children].filter((span) => span.dataset.at && at.endsWith("/" + span.dataset.at));
  for (const span of matches) span.classList.add("match");
  byId("next").hidden = matches.length < 2;
  if (matches.length > 0) showMatch(0);
}

function showMatch(index) {
  matchIndex = index % matches.length;
  byId("next").textContent = `C, part ${matchIndex + 1} of ${matches.length}: next`;
  cPane.scrollTop = matches[matchIndex].offsetTop - 20;
}

// The chosen line.

let chosenLine;
let chosenRow;

function choose(line, method = line.dataset.method) {
  chosenLine?.removeAttribute("aria-current");
  chosenRow?.removeAttribute("aria-current");
  chosenLine = line;
  chosenRow = byId("m" + method);
  chosenLine.setAttribute("aria-current", "true");
  chosenRow?.setAttribute("aria-current", "true");
  moveTabStop(chosenRow);

  const name = chosenRow?.cells[0].textContent ?? "Outside any method, so run by the VM";
  byId("chosen").textContent = `${name}, line ${line.dataset.line}`;
  const templates = [byId("why" + method), line.querySelector("template")].filter(Boolean);
  byId("remarks").replaceChildren(...templates.map((template) => template.content.cloneNode(true)));
  showC(method);
  markC(line.closest("[data-file]").dataset.file, line.dataset.line);
}

// The address names the line, so that it can be sent to someone.
function remember(line) {
  if (line) history.replaceState(null, "", "#" + line.id);
}

// scrollIntoView allows for chunks that are not laid out yet. On a narrow window it would also move the page.
function scrollToLine(line, block = "start") {
  const top = scrollY;
  line.scrollIntoView({ block });
  scrollTo(0, top);
}

function step(by) {
  const lines = [...source.getElementsByClassName("line")];
  const line = lines[lines.indexOf(chosenLine) + by];
  if (!line) return;
  choose(line);
  remember(line);
  scrollToLine(line, "nearest");
}

function followAddress() {
  const line = byId(location.hash.slice(1));
  if (!line?.classList.contains("line")) return false;
  choose(line);
  scrollToLine(line);
  return true;
}

function chooseRow(row) {
  const line = byId(row.querySelector("a").hash.slice(1));
  if (!line) return;
  choose(line, row.id.slice(1));
  scrollToLine(line);
}

for (const header of document.querySelectorAll("th")) header.addEventListener("click", () => sortBy(header));
byId("filter").addEventListener("input", (event) => filterBy(event.target.value));
byId("next").addEventListener("click", () => showMatch(matchIndex + 1));
tableBody.addEventListener("click", (event) => {
  const row = event.target.closest("tr");
  if (!row || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  chooseRow(row);
  remember(chosenLine);
  source.focus({ preventScroll: true });
});
source.addEventListener("click", (event) => {
  const line = event.target.closest(".line");
  if (!line) return;
  choose(line);
  remember(line);
});
function onArrowKeys(element, move) {
  element.addEventListener("keydown", (event) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    move(by, event.target);
  });
}
onArrowKeys(source, step);
onArrowKeys(tableBody, (by, target) => stepRow(target.closest("tr"), by));
// After Back, the browser puts the filter's text back without an input event, and perhaps only after this one.
addEventListener("pageshow", () => setTimeout(() => filterBy(byId("filter").value)));
addEventListener("hashchange", followAddress);
if (!followAddress() && rows.length > 0) chooseRow(rows[0]);
