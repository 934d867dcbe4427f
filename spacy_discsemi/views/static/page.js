
// The filters, the keys, and the history, which keeps the filters and the reader's place over a reload.

const boxes = all(".choices input");
const fields = ["search", "score", "document"].map(byId).filter(Boolean);
const visible = (selector) => all(selector).filter((part) => part.getClientRects().length);
let view = document.body.dataset.view;

function filter() {
  const labels = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  const least = byId("score").valueAsNumber;
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const documentIndex = (byId("document")?.selectedIndex ?? 0) - 1;
  const filtering = least > 0 || labels.size < boxes.length || words.length > 0;
  const within = relations.filter((relation) => documentIndex < 0 || relation.index === documentIndex);
  const passing = within.filter(
    (relation) => Number(relation.score) >= least && words.every((word) => contextOf(relation).toLowerCase().includes(word)),
  );
  const chosen = passing.filter((relation) => labels.has(relation.label));

  for (const name of ["findings", "tree"]) {
    byId(name).hidden = name !== view;
    byId(`show-${name}`).ariaPressed = name === view;
  }
  byId("foot").hidden = byId("only").parentElement.hidden = view !== "tree";
  byId("export").hidden = view === "tree";
  if (view === "tree") filterTree(chosen, documentIndex, filtering);
  else listFindings(chosen);
  document.body.classList.toggle("compact", filtering && byId("only").checked);

  const counts = new Map();
  for (const { label } of passing) counts.set(label, (counts.get(label) ?? 0) + 1);
  for (const box of boxes) box.parentElement.querySelector("small").textContent = counts.get(box.value) ?? 0;
  const found = new Set(chosen.map((relation) => relation.index)).size;
  const where = documentIndex < 0 ? `, in ${found} of ${counted(documents.length, "document")}` : " in this document";
  const total = counted(within.length, view === "tree" ? "relation" : "finding");
  byId("status").textContent = `${chosen.length.toLocaleString("en")} of ${total}${documents.length > 1 ? where : ""}`;
  byId("least").textContent = least.toFixed(2);
  byId("chosen").textContent = `${labels.size}/${boxes.length}`;
}

function settings() {
  const off = boxes.filter((box) => !box.checked).map((box) => box.value);
  const values = fields.map((field) => field.value);
  return { view, off, values, only: byId("only").checked, top: byId("scroller").scrollTop, drawn: byId("list").children.length };
}

function remember(more = {}) {
  history.replaceState({ ...history.state, ...settings(), ...more }, "");
}

function restore(state) {
  view = state.view;
  fields.forEach((field, i) => (field.value = state.values[i]));
  boxes.forEach((box) => (box.checked = !state.off.includes(box.value)));
  byId("only").checked = state.only;
  filter();
  while (byId("list").children.length < Math.min(state.drawn, listed.length)) listMore();
  byId("scroller").scrollTop = state.top;
}

// The row that the reader is at stays where it is. If a filter hides it, the next one takes its place.
function refilter() {
  const rows = view === "tree" ? all("#tree section:not([hidden]) .row") : [];
  const anchor = rows.find((row) => row.matches(".lit") && inSight(row)) ?? rows.find(inSight);
  const top = anchor?.getBoundingClientRect().top;
  filter();
  const stays = anchor && rows.slice(rows.indexOf(anchor)).find((row) => row.getClientRects().length);
  if (stays && byId("scroller").scrollTop) byId("scroller").scrollTop += stays.getBoundingClientRect().top - top;
  remember();
}

// Each jump is an entry of the history, so that Back returns from it.
function jump(link) {
  remember({ left: link.closest(".finding")?.id ?? link.dataset.arc });
  const note = link.matches(".note") ? link : byId(link.hash.slice(1));
  if (view !== "tree") {
    view = "tree";
    filter();
  }
  pin(note, note === link ? rowsOf(note, "target")[0] : note);
  history.pushState(settings(), "");
}

function step(from, forwards) {
  if (forwards && byId("list").lastElementChild?.contains(from)) listMore();
  const links = visible(view === "tree" ? ".note" : ".finding a");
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
for (const name of ["findings", "tree"]) {
  byId(`show-${name}`).addEventListener("click", () => {
    restore({ ...settings(), view: name, top: 0 });
    remember();
  });
}
byId("document")?.addEventListener("input", () => (byId("scroller").scrollTop = 0));
byId("filters").addEventListener("input", refilter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("scroller").addEventListener("scrollend", () => remember());
byId("back").addEventListener("click", () => history.back());
addEventListener("beforeprint", () => {
  while (view === "findings" && byId("list").children.length < listed.length) listMore();
});
addEventListener("popstate", ({ state }) => {
  if (!state) return;
  unpin();
  restore(state);
  const link = all(".finding a, .note").find((link) => [link.closest(".finding")?.id, link.dataset.arc].includes(state.left ?? null));
  link?.focus({ preventScroll: true });
});
for (const type of ["focusin", "click"]) {
  document.addEventListener(type, (event) => event.target.closest("#labels") || (byId("labels").open = false));
}
document.addEventListener("click", (event) => {
  const link = event.target.closest(".note, .finding a");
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
    event.preventDefault();
    step(event.target, event.key === "ArrowDown");
  }
});
byId("filters").hidden = false;
if (history.state?.values?.length === fields.length) restore(history.state);
else filter();
if (top === window) byId("scroller").focus({ preventScroll: true }); // so that Space and Page Down scroll
