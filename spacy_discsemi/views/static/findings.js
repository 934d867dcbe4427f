
// The chosen findings or links, drawn a page at a time: in their sentences, as a table, or in the whole text.

const PAGE = 200; // entries or paragraphs that are drawn at once
const { documents, selections } = JSON.parse(byId("data").textContent);
const TITLES = { doc: "document", extent1: "first", extent2: "second" };
const NOTES = ["doc", "section", "page", "label", "score"]; // the columns that hold no role
const ROLES_WIDTH = 74; // per cent of the table
let selection = selections[0];
let listing = { items: [], first: 0, drawn: 0 };

documents.forEach((source, index) => (source.name ||= `Document ${index + 1}`));
const lettersOf = (source) => (source.letters ??= Array.from(source.text, (letter) => (letter === "\0" ? "" : letter)));
const cellOf = ({ cells }, column) => (Object.hasOwn(cells, column) ? cells[column] : "");
const titleOf = (column) => (Object.hasOwn(TITLES, column) ? TITLES[column] : column);

function textOf(entry, spans) {
  const letters = lettersOf(documents[entry.index]);
  return spans.map(([start, end]) => letters.slice(start, end).join("")).join(" ");
}

const focusOn = (part) => (part.querySelector("a") ?? Object.assign(part, { tabIndex: -1 })).focus();
const linkTo = (entry, ...children) => element("a", { href: `#${entry.id}`, title: "Show it in the text", entry }, ...children);

function inSentences(entry) {
  const { section, page, score } = entry.cells;
  const name = documents.length > 1 && documents[entry.index].name;
  const place = [name, section, page ? `page ${page}` : `line ${entry.line}`].filter(Boolean).join(", ");
  const notes = selection.columns.includes("score") ? [element("small", {}, score)] : [];
  return drawFinding(lettersOf(documents[entry.index]), entry, ...notes, linkTo(entry, place));
}

function asRow(entry) {
  const cells = selection.columns.map((column) => {
    const isRole = !NOTES.includes(column);
    const cell = element(column === "label" ? "th" : "td", { className: isRole ? "role" : column });
    const text = column === "doc" ? documents[entry.index].name : cellOf(entry, column);
    cell.append(column === "label" ? linkTo(entry, text) : text);
    if (column === "label") cell.scope = "row";
    if (isRole) cell.dir = entry.direction;
    if (text) cell.dataset.title = titleOf(column);
    return cell;
  });
  const head = selection.is_tree ? null : cells[selection.columns.indexOf(entry.head)];
  head?.classList.add("head");
  if (entry.lead_in) head.prepend(element("small", { className: "lead-in" }, entry.lead_in));
  return element("tr", { className: entry.hue }, ...cells);
}

// A document's title and its lines, each with the marks that touch it. Where labels differ, a head tells its own.
function paragraphs(source, entries) {
  const letters = lettersOf(source);
  const marks = new Map(); // what several findings share is marked once
  for (const entry of entries) {
    for (const mark of pieceMarks(entry)) {
      const role = mark.head && boxes.length > 1 ? [entry.label, mark.role].filter(Boolean).join(": ") : mark.role || entry.label;
      const key = `${mark.start} ${mark.end} ${role}`;
      if (!marks.has(key)) marks.set(key, { ...mark, role, entries: [] });
      marks.get(key).entries.push(entry);
    }
  }
  const waiting = [...marks.values()].sort((a, b) => b.start - a.start);
  const headings = source.headings.toReversed();
  const lines = [{ source, marks: [] }];
  for (let start = 0, open = []; start < letters.length; ) {
    const end = letters.indexOf("\n", start) + 1 || letters.length;
    open = open.filter((mark) => mark.end > start);
    while (waiting.at(-1)?.start < end) open.push(waiting.pop());
    const line = { source, stretch: [start, end], marks: open };
    while (headings.at(-1) < end) line.isHeading = headings.pop() >= start;
    lines.push(line);
    start = end;
  }
  return lines;
}

function asParagraph({ source, stretch, marks, isHeading }) {
  if (!stretch) return element("h2", {}, source.name);
  const properties = { className: isHeading ? "quoted title" : "quoted", dir: source.direction };
  return element("p", properties, ...drawNested(lettersOf(source), stretch, marks));
}

function list(items, draw, container) {
  listing = { items, draw, container };
  listFrom(0);
}

function listFrom(first) {
  for (const id of ["list", "rows", "prose"]) byId(id).replaceChildren();
  listing.first = listing.drawn = first;
  byId("earlier").hidden = !first;
  listUpTo(first + PAGE);
}

function listUpTo(count) {
  const { items, draw, container, drawn } = listing;
  for (const item of items.slice(drawn, count)) container.append(draw(item));
  listing.drawn = Math.min(Math.max(drawn, count), items.length);
  const left = items.length - listing.drawn;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
}

// The roles share most of the width, each by the root of its text's length, which keeps rows low.
function listTable(chosen) {
  const lengthOf = (column) => chosen.slice(0, PAGE).reduce((sum, entry) => sum + cellOf(entry, column).length, 1);
  const weights = selection.columns.map((column) => (NOTES.includes(column) ? 0 : Math.sqrt(lengthOf(column))));
  const total = weights.reduce((sum, weight) => sum + weight);
  const titles = selection.columns.map((column, i) => {
    const title = element("th", { scope: "col" }, titleOf(column));
    if (weights[i]) title.style.width = `${(ROLES_WIDTH * weights[i]) / total}%`;
    return title;
  });
  byId("titles").replaceChildren(...titles);
  list(chosen, asRow, byId("rows"));
}

function listProse(chosen, isShown) {
  const found = documents.map(() => []);
  for (const entry of chosen) found[entry.index].push(entry);
  const lines = documents.flatMap((source, index) => (isShown(index) ? paragraphs(source, found[index]) : []));
  list(lines, asParagraph, byId("prose"));
}

// Go to a finding in the whole text, and light up its roles.
function pinFinding(entry) {
  const holds = (mark) => mark.entries.includes(entry);
  const touches = ({ marks }) => marks.some(holds);
  listFrom(Math.max(listing.items.findIndex(touches) - PAGE, 0));
  listUpTo(listing.items.findLastIndex(touches) + PAGE);
  const runs = all("#prose .side").filter((run) => holds(run.mark));
  runs.forEach((run) => run.classList.add("lit"));
  const head = runs.find((run) => run.mark.head);
  head.scrollIntoView({ block: "center" });
  focusOn(head);
}

function exportRows(chosen) {
  const lines = ["\ufeff", selection.csv, ...chosen.map((entry) => entry.csv)];
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  element("a", { href, download: selection.is_tree ? "links.csv" : "findings.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

byId("more").addEventListener("click", () => {
  const last = listing.container.lastElementChild;
  listUpTo(listing.drawn + PAGE);
  focusOn(last.nextElementSibling);
});
byId("earlier").addEventListener("click", () => {
  const { first, drawn } = listing;
  listFrom(Math.max(first - PAGE, 0));
  listUpTo(drawn);
  focusOn(listing.container.children[first - listing.first]);
});
