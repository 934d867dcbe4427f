
// The list of findings, and its export.

const PAGE = 200; // findings that are drawn at once
const documents = JSON.parse(byId("data").textContent);
const relations = documents.flatMap((source, d) =>
  source.relations.map((relation, r) => Object.assign(relation, { source, index: d, id: `d${d + 1}n${r}` })),
);
let listed = [];

const lettersOf = ({ source }) => (source.letters ??= [...source.text]);
const nameOf = ({ source, index }) => source.name || `Document ${index + 1}`;

function textOf(relation, spans, separator) {
  const pieces = spans.map(([start, end]) => lettersOf(relation).slice(start, end).join(""));
  return pieces.join(separator).replace(/\s+/g, " ");
}

const contextOf = (relation) => (relation.sentences ??= textOf(relation, relation.context, " […] "));

function listFindings(chosen) {
  listed = chosen;
  byId("list").replaceChildren();
  listMore();
}

function listMore() {
  const drawn = byId("list").children.length;
  for (const relation of listed.slice(drawn, drawn + PAGE)) {
    const place = `${nameOf(relation)}, ${relation.page ? `page ${relation.page}` : `line ${relation.line}`}`;
    const link = element("a", { href: `#${relation.id}`, title: "Show it in the text" }, place);
    const finding = drawFinding(lettersOf(relation), relation, element("small", {}, relation.score), link);
    byId("list").append(Object.assign(finding, { id: `f${relation.id}` }));
  }
  const left = listed.length - byId("list").children.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
  byId("export").disabled = !listed.length;
}

// An apostrophe keeps a spreadsheet from running text as a formula.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${(/^'*\s*[=+\-@]/.test(value) ? "'" : "") + value.replaceAll('"', '""')}"`;
}

function csvRow(relation) {
  const sides = [0, 1].flatMap((i) => {
    const side = relation.sides[i];
    if (!side) return Array(4).fill(null);
    return [side.role, textOf(relation, side.spans, " "), side.spans[0][0], side.spans.at(-1)[1]];
  });
  const { label, score, page, line } = relation;
  return [nameOf(relation), page, line, label, Number(score), ...sides, contextOf(relation)];
}

function exportFindings() {
  const sides = [1, 2].flatMap((n) => [`role${n}`, `extent${n}`, `extent${n}_start`, `extent${n}_end`]);
  const rows = [["doc", "page", "line", "label", "score", ...sides, "context"], ...listed.map(csvRow)];
  const lines = rows.map((row) => row.map(csvCell).join(",") + "\r\n");
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: "findings.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

byId("more").addEventListener("click", () => {
  const last = byId("list").lastElementChild;
  listMore();
  last.nextElementSibling.querySelector("a").focus();
});
byId("export").addEventListener("click", exportFindings);
