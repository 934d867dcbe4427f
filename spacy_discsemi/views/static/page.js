
// The filters, the keys, and the history, which keeps the filters and the reader's place over a reload.

const VIEWS = ["sentences", "table", "text"];
const fields = ["search", "score", "document", "role", "filler"].map(byId);
const visible = (selector) => all(selector).filter((part) => part.getClientRects().length);
const distinct = (values) => [...new Set(values)];
const wordsIn = (id) => byId(id).value.toLowerCase().split(/\s+/).filter(Boolean);
const showsTree = () => view === "text" && selection.is_tree;
let view = document.body.dataset.view;
const fingerprint = byId("data").textContent.length; // a file that was written anew forgets its filters
let boxes = [];
let chosen = [];

// Offer the controls that can tell a selection's entries apart.
function select(number) {
  selection = selections[number];
  byId("scheme").value = number;
  const { entries, columns } = selection;
  const hues = new Map(entries.map(({ label, hue }) => [label, hue]));
  const choices = [...hues.keys()].sort().map((label) => {
    const box = element("input", { type: "checkbox", value: label, checked: true });
    return element("label", { className: hues.get(label) }, box, " ", element("b", { className: "label" }, label), " ", element("small", {}));
  });
  byId("choices").replaceChildren(...choices);
  boxes = all("#choices input");
  const named = distinct(entries.flatMap(({ sides }) => sides.map((side) => side.role))).filter(Boolean);
  const roles = distinct([...columns.filter((column) => !NOTES.includes(column) && named.includes(column)), ...named.sort()]);
  byId("role").replaceChildren(...roles.map((role) => new Option(role, role)));
  const offered = {
    views: entries.length,
    search: entries.length,
    labels: hues.size > 1,
    roles: roles.length > 1,
    scores: distinct(entries.map(({ cells }) => cells.score)).length > 1,
  };
  for (const [id, isOffered] of Object.entries(offered)) byId(id).hidden = !isOffered;
  byId("filler").value = "";
  if (!offered.scores) byId("score").value = 0;
}

// A role's words must begin words of the text, so that "licensee" finds no sublicensee.
function roleTest() {
  const role = byId("role").value;
  const escaped = (word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const patterns = wordsIn("filler").map((word) => new RegExp(`(?<!\\p{Cased})${escaped(word)}`, "iu"));
  const fits = (entry, side) => patterns.every((pattern) => pattern.test(textOf(entry, side.spans)));
  return (entry) => !patterns.length || entry.sides.some((side) => side.role === role && fits(entry, side));
}

function filter() {
  const labels = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  const least = byId("score").valueAsNumber;
  const words = wordsIn("search");
  const documentIndex = byId("document").selectedIndex - 1;
  const filtering = least > 0 || labels.size < boxes.length || words.length + wordsIn("filler").length > 0;
  const searched = (entry) => (entry.searched ??= textOf(entry, entry.context).toLowerCase());
  const within = selection.entries.filter((entry) => documentIndex < 0 || entry.index === documentIndex);
  const passing = within
    .filter((entry) => Number(entry.cells.score) >= least && words.every((word) => searched(entry).includes(word)))
    .filter(roleTest());
  chosen = passing.filter((entry) => labels.has(entry.label));
  const found = new Set(chosen.map((entry) => entry.index));
  draw((index) => (documentIndex < 0 ? !filtering || found.has(index) : index === documentIndex), filtering);

  const counts = new Map();
  for (const { label } of passing) counts.set(label, (counts.get(label) ?? 0) + 1);
  for (const box of boxes) box.parentElement.querySelector("small").textContent = counts.get(box.value) ?? 0;
  const where = documentIndex < 0 ? `, in ${found.size} of ${counted(documents.length, "document")}` : " in this document";
  const total = counted(within.length, selection.is_tree ? "relation" : "finding");
  byId("status").textContent = `${chosen.length.toLocaleString("en")} of ${total}${documents.length > 1 ? where : ""}`;
  byId("least").textContent = least.toFixed(2);
  byId("chosen").textContent = `${labels.size}/${boxes.length}`;
}

function draw(isShown, filtering) {
  document.body.dataset.view = view;
  for (const name of VIEWS) byId(`show-${name}`).ariaPressed = name === view;
  byId("tree").hidden = byId("peek").hidden = !showsTree();
  byId("foot").hidden = byId("only").parentElement.hidden = !showsTree() || !selection.entries.length;
  byId("export").hidden = view === "text";
  byId("export").disabled = !chosen.length;
  byId("table").hidden = view !== "table" || !chosen.length;
  byId("list").hidden = view !== "sentences";
  byId("title").hidden = view === "text" || documents.length > 1;
  document.body.classList.toggle("compact", filtering && byId("only").checked);
  if (showsTree()) {
    list([]);
    filterTree(chosen, isShown, filtering);
  } else if (view === "text") listProse(chosen, isShown);
  else if (view === "table") listTable(chosen);
  else list(chosen, inSentences, byId("list"));
}

function settings() {
  const off = boxes.filter((box) => !box.checked).map((box) => box.value);
  const values = fields.map((field) => field.value);
  const place = { top: byId("scroller").scrollTop, first: listing.first, drawn: listing.drawn };
  return { page: fingerprint, scheme: byId("scheme").selectedIndex, view, off, values, only: byId("only").checked, ...place };
}

function remember(more = {}) {
  history.replaceState({ ...history.state, ...settings(), ...more }, "");
}

function restore(state) {
  view = state.view;
  select(state.scheme);
  fields.forEach((field, i) => (field.value = state.values[i]));
  boxes.forEach((box) => (box.checked = !state.off.includes(box.value)));
  byId("only").checked = state.only;
  filter();
  if (state.first) listFrom(state.first);
  listUpTo(state.drawn);
  byId("scroller").scrollTop = state.top;
}

// The row that the reader is at stays where it is. If a filter hides it, the next one takes its place.
function refilter() {
  const rows = showsTree() ? all("#tree section:not([hidden]) .row") : [];
  const anchor = rows.find((row) => row.matches(".lit") && inSight(row)) ?? rows.find(inSight);
  const top = anchor?.getBoundingClientRect().top;
  filter();
  const stays = anchor && rows.slice(rows.indexOf(anchor)).find((row) => row.getClientRects().length);
  if (stays && byId("scroller").scrollTop) byId("scroller").scrollTop += stays.getBoundingClientRect().top - top;
  remember();
}

// Each jump is an entry of the history, so that Back returns from it.
function jump(link) {
  remember({ left: link.entry?.id ?? link.dataset.arc });
  if (view !== "text") {
    view = "text";
    filter();
  }
  if (!link.entry) pin(link, rowsOf(link, "target")[0]);
  else if (selection.is_tree) pin(byId(link.entry.id), byId(link.entry.id));
  else pinFinding(link.entry);
  byId("foot").hidden = byId("back").hidden = false;
  history.pushState(settings(), "");
}

function step(from, forwards) {
  if (forwards && listing.container?.lastElementChild?.contains(from)) listUpTo(listing.drawn + PAGE);
  const links = visible("main a");
  const side = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = links.filter((link) => from.compareDocumentPosition(link) & side);
  const inText = from.closest("main") !== null;
  (inText ? beyond.at(forwards ? 0 : -1) : (links.find(inSight) ?? links[0]))?.focus();
}

for (const [id, checked] of [["all", true], ["none", false]]) {
  byId(id).addEventListener("click", () => {
    boxes.forEach((box) => (box.checked = checked));
    refilter();
  });
}
for (const name of VIEWS) {
  byId(`show-${name}`).addEventListener("click", () => {
    restore({ ...settings(), view: name, top: 0, first: 0, drawn: 0 });
    remember();
  });
}
for (const id of ["scheme", "document"]) byId(id).addEventListener("input", () => (byId("scroller").scrollTop = 0));
byId("scheme").addEventListener("input", () => select(byId("scheme").selectedIndex));
byId("export").addEventListener("click", () => exportRows(chosen));
byId("filters").addEventListener("input", refilter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("scroller").addEventListener("scrollend", () => remember());
byId("back").addEventListener("click", () => history.back());
addEventListener("beforeprint", () => {
  if (listing.first) listFrom(0);
  listUpTo(Infinity);
});
addEventListener("popstate", ({ state }) => {
  if (!state) return;
  unpin();
  restore(state);
  const link = all("main a").find((link) => (link.entry?.id ?? link.dataset.arc) === state.left);
  link?.focus({ preventScroll: true });
});
for (const type of ["focusin", "click"]) {
  document.addEventListener(type, (event) => event.target.closest("#labels") || (byId("labels").open = false));
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("main a");
  if (!link) return;
  event.preventDefault();
  jump(link);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && byId("labels").open) {
    byId("labels").open = false;
    document.querySelector("summary").focus();
  } else if (event.key === "Escape") {
    unpin();
  } else if (["ArrowDown", "ArrowUp"].includes(event.key) && !event.target.closest("select, .panel")) {
    if (view === "text" && !selection.is_tree) return; // prose has no links, so the arrows scroll it
    event.preventDefault();
    step(event.target, event.key === "ArrowDown");
  }
});
byId("filters").hidden = false;
new ResizeObserver(() => document.body.style.setProperty("--bar-height", `${byId("bar").offsetHeight}px`)).observe(byId("bar"));
select(0);
if (history.state?.page === fingerprint) restore(history.state);
else filter();
if (top === window) byId("scroller").focus({ preventScroll: true }); // so that Space and Page Down scroll
