"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const sections = all("section");
const boxes = all(".choices input");
const prefix = (note) => note.dataset.arc.split("r")[0] + "r";
const rowsOf = (note) => note.dataset.rows.split(" ").map((row) => byId(prefix(note) + row));
const headOf = (note) => byId(note.getAttribute("href").slice(1));

function filter() {
  const labels = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  const least = byId("score").valueAsNumber;
  const picked = byId("document")?.selectedIndex ?? 0;
  const filtering = least > 0 || labels.size < boxes.length;
  let shown = 0;
  let total = 0;
  sections.forEach((section, i) => {
    section.hidden = picked !== i && picked !== sections.length;
    if (section.hidden) return;
    const wanted = new Set();
    const show = (note, visible) => {
      note.hidden = !visible;
      byId(note.dataset.arc)?.toggleAttribute("hidden", !visible);
    };
    for (const note of all('.note:not([data-label=""])', section)) {
      show(note, labels.has(note.dataset.label) && Number(note.dataset.score) >= least);
      if (!note.hidden) rowsOf(note).forEach((row) => wanted.add(row));
      shown += !note.hidden;
      total += 1;
    }
    for (const note of all('.note[data-label=""]', section)) show(note, wanted.has(headOf(note)));
    for (const row of all(".row", section)) row.classList.toggle("dim", filtering && !wanted.has(row));
  });
  document.body.classList.toggle("compact", filtering && byId("only").checked);
  byId("least").textContent = least.toFixed(2);
  byId("chosen").textContent = `${labels.size}/${boxes.length}`;
  byId("status").textContent = `${shown} of ${total} relations`;
}

// Light up a row's relation, and quote its head at the foot of the window if that is out of sight.
function light(element) {
  all(".lit").forEach((lit) => lit.classList.remove("lit"));
  const row = element.closest(".row");
  const note = element.closest(".note") ?? row?.querySelector(".note:not([hidden])");
  for (const part of note ? [...rowsOf(note), byId(note.dataset.arc)] : [row]) part?.classList.add("lit");
  const head = note && headOf(note);
  const box = head?.getBoundingClientRect();
  const top = Math.max(document.querySelector("header").getBoundingClientRect().bottom, 0);
  byId("peek").hidden = !box || (box.top >= top && box.bottom <= innerHeight);
  if (head) byId("peek").textContent = `${head.children[0].textContent}. ${head.children[1].textContent}`;
}

function step(from, forwards) {
  const side = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const notes = all("section:not([hidden]) .note:not([hidden])").filter((note) => from.compareDocumentPosition(note) & side);
  notes.at(forwards ? 0 : -1)?.focus();
}

for (const [id, checked] of [["all", true], ["none", false]]) {
  byId(id).addEventListener("click", () => {
    boxes.forEach((box) => (box.checked = checked));
    filter();
  });
}
byId("filters").addEventListener("input", filter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("document")?.addEventListener("input", () => scrollTo(0, 0));
document.addEventListener("mousemove", (event) => event.target.closest && light(event.target));
document.addEventListener("focusin", (event) => {
  if (!event.target.closest("#labels")) byId("labels").open = false;
  requestAnimationFrame(() => light(event.target));
});
document.addEventListener("click", (event) => {
  if (!event.target.closest("#labels")) byId("labels").open = false;
  const note = event.target.closest(".note");
  if (!note) return;
  event.preventDefault();
  const head = headOf(note);
  (head.querySelector(".note:not([hidden])") ?? head).focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && byId("labels").open) {
    byId("labels").open = false;
    document.querySelector("summary").focus();
  } else if (["ArrowDown", "ArrowUp"].includes(event.key) && event.target.closest(".row")) {
    event.preventDefault();
    step(event.target, event.key === "ArrowDown");
  }
});
byId("filters").hidden = false;
filter();
