
// The text, a unit a row, with its arcs. A note is the label beside a row.

const sections = all("#tree section");
let pinned = null; // the note whose link was followed

const rowOf = (note, number) => byId(`${note.dataset.arc.split("r")[0]}r${number}`);
const rowsOf = (note, side) => note.dataset[side].split(" ").map((number) => rowOf(note, number));
const argumentRows = (note) => [...rowsOf(note, "source"), ...rowsOf(note, "target")];

function sentenceRuns(note) {
  return note.dataset.context.split(" ").map((run) => {
    const [first, last] = run.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => rowOf(note, first + i));
  });
}

function showNote(note, visible) {
  note.hidden = !visible;
  byId(note.dataset.arc)?.toggleAttribute("hidden", !visible);
}

// Rows outside the chosen relations are dim. Those outside their sentences are spare, and may be hidden.
function filterTree(chosen, isShown, filtering) {
  const ids = new Set(chosen.map((relation) => relation.id));
  sections.forEach((section, index) => {
    section.hidden = !isShown(index);
    if (section.hidden) return;
    const [wanted, context, continuing] = [new Set(), new Set(), new Set()];
    for (const note of all(".note[id]", section)) {
      showNote(note, ids.has(note.id));
      if (note.hidden) continue;
      argumentRows(note).forEach((row) => wanted.add(row));
      for (const run of sentenceRuns(note)) {
        run.forEach((row) => context.add(row));
        run.slice(1).forEach((row) => continuing.add(row));
      }
    }
    for (const note of all(".note:not([id])", section)) showNote(note, wanted.has(rowsOf(note, "target")[0]));
    for (const row of all(".row", section)) {
      row.classList.toggle("dim", filtering && !wanted.has(row));
      row.classList.toggle("spare", !context.has(row));
      row.classList.toggle("apart", !continuing.has(row));
    }
  });
}

function inSight(row) {
  const { top, bottom, height } = row.getBoundingClientRect();
  const ceiling = Math.max(byId("bar").getBoundingClientRect().bottom, 0);
  return height > 0 && top >= ceiling && bottom <= byId("scroller").clientHeight;
}

// Light up a note's relation, and quote the argument that is out of sight below the text.
function light(note) {
  all(".lit").forEach((lit) => lit.classList.remove("lit"));
  const sides = note ? [rowsOf(note, "target"), rowsOf(note, "source")] : [];
  for (const part of [...sides.flat(), note && byId(note.dataset.arc)]) part?.classList.add("lit");
  const unseen = sides.find((rows) => !rows.every(inSight)) ?? [];
  const quoted = unseen.map((row) => `${row.children[0].textContent}. ${row.children[1].textContent}`);
  byId("peek").textContent = quoted.join(" ");
  byId("back").hidden = !pinned;
}

function lightAt(target) {
  const row = target.closest?.(".row");
  if (row) light(target.closest(".note") ?? row.querySelector(".note:not([hidden])"));
}

function pin(note, target) {
  pinned = note;
  target.scrollIntoView({ block: inSight(target) ? "nearest" : "center" });
  target.focus({ preventScroll: true });
  light(note);
}

function unpin() {
  pinned = null;
  all("#prose .lit").forEach((run) => run.classList.remove("lit"));
  byId("back").hidden = true;
}

byId("tree").addEventListener("mousemove", (event) => pinned || lightAt(event.target));
byId("tree").addEventListener("focusin", ({ target }) => {
  if (pinned && (target === pinned || argumentRows(pinned).includes(target))) return;
  unpin();
  requestAnimationFrame(() => pinned || lightAt(target));
});
