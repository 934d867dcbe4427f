
// The page, drawn from the server's state and from what is chosen on this page.

let state = null;
const chosen = {
  finding: 0, // its index
  piece: null, // the one that Q and W are for, if it is not the first
  edge: null, // a piece with a `side`
  selecting: null, // the `stretch` under the cursor; the one that is `taken`, or the `role` that is being filled, maybe `again`
};
const drawnFrom = new Map();

const findingsOf = () => state.passage?.findings ?? [];
const labelOf = (name) => state.labels.find((label) => label.name === name);
const rolesOf = (name) => labelOf(name)?.roles ?? state.roles; // the head last
const haveRoles = (count) => state.labels.every(({ roles }) => roles.length === count);
const isPending = (finding) => finding.status === "suggested";
const current = () => (findingsOf()[chosen.finding]?.status === "rejected" ? null : findingsOf()[chosen.finding]);
const percent = (share) => Math.round(100 * share);

// Parts that take the focus or are scrolled are redrawn only when they have changed.
function redraw(id, source, draw) {
  const json = JSON.stringify(source);
  if (drawnFrom.get(id) === json) return false;
  drawnFrom.set(id, json);
  byId(id).replaceChildren(...draw());
  return true;
}

// A lone head is tagged with its label.
function asDrawn(finding) {
  const isUndirected = headOf(finding) === "arg1";
  const isLone = headOf(finding) === "unit" || rolesOf(finding.label).length === 1;
  const sides = finding.roles.map(([name, spans], i) => ({ name, spans, head: i === 0, role: isLone ? finding.label : isUndirected ? "" : name }));
  const context = joined(sides.flatMap(({ spans }) => spans), 80);
  const hue = labelOf(finding.label)?.hue ?? "grey";
  return { label: finding.label || "no label yet", hue, sides, context, direction: state.passage.direction };
}

// The chosen finding's roles, the cursor, and dots under what only other findings hold.
function passageMarks() {
  const { selecting, edge } = chosen;
  const finding = current();
  const marks = finding ? pieceMarks(asDrawn(finding)) : [];
  const mark = ([start, end], className, role) => ({ start, end, className, role, head: false });
  if (edge && finding) marks.filter(({ name }) => name === edge.role)[edge.index].className += edge.side ? " edge-end" : " edge-start";
  if (selecting?.taken) marks.push(mark(selecting.taken, "side grey taken", haveRoles(2) && "dependent"));
  if (selecting && !(selecting.taken && !haveRoles(2) && selecting.stretch === selecting.taken)) marks.push(mark(selecting.stretch, "stretch"));
  const others = findingsOf().filter((other) => other !== finding && other.status !== "rejected").flatMap((other) => pieceMarks(asDrawn(other)));
  const cuts = [...new Set([...marks, ...others].flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  const dotted = cuts.flatMap((cut, i) => {
    const holds = ({ start, end }) => start <= cut && cut < end;
    const other = !marks.some(holds) && others.find(holds);
    return other ? [mark([cut, cuts[i + 1]], other.className.replace("side", "other"))] : [];
  });
  return [...marks, ...dotted];
}

function lastWords() {
  if (state.notices.problem) return state.notices.problem;
  if (state.sample) return "The sample is checked. Ctrl-C in the terminal ends the run, and says how to count.";
  return state.waiting ? "Reading your documents…" : "No passage is left. Save the model, or give more text.";
}

function selectingInstruction({ role, taken, again }) {
  if (role) return `Select ${again ? "a further" : "the"} ${role}, or go to it with the arrows and take it with Space.`;
  if (haveRoles(1)) return "Give these words a label, or select others.";
  if (haveRoles(2)) return taken ? "Now select the head, or give a label to this stretch alone." : "Select the dependent, such as the condition or the reason.";
  const head = state.roles.at(-1);
  return taken ? `Give these words a role in the chosen finding, or a label if they are the ${head} of a new one.` : `Select the ${head}, and give it a label.`;
}

function instruction() {
  const pending = findingsOf().filter(isPending).length;
  if (!state.passage) return lastWords();
  if (chosen.selecting) return selectingInstruction(chosen.selecting);
  if (chosen.edge) return "Move the edge with the arrows, or click a word.";
  const { label, status } = findingsOf()[chosen.finding] ?? {};
  const question = status !== "suggested" ? `This one is ${status}.` : label ? `Is this “${label}”?` : "Label this, or reject it.";
  if (pending) return `${question} ${counted(pending, "suggestion")} left; ↑ and ↓ go between them.`;
  return haveRoles(2) ? "Select two stretches for any relation that is missing, then finish." : "Select the words of whatever is missing, then finish.";
}

function keyButton(key, shown, properties, name) {
  const button = element("button", properties, ...(shown ? [element("kbd", {}, shown), " "] : []), name);
  button.dataset.key = key;
  return button;
}

function drawTools() {
  const finding = current();
  const keys = [...roleKeys(finding?.label)];
  redraw("labels", state.labels.map(({ name }) => name), () =>
    state.labels.map(({ name, hue }, i) => keyButton(i + 1, i < 10 && `${(i + 1) % 10}`, { className: hue }, element("b", { className: "label" }, name))),
  );
  redraw("roles", keys, () => keys.map(([key, role]) => keyButton(key, key.startsWith("Shift") && `⇧${key.at(-1).toUpperCase()}`, {}, role)));
  byId("filling").hidden = haveRoles(1);
  for (const button of all("button[data-key]")) {
    const { key } = button.dataset;
    button.disabled = !commandFor(key);
    if (button.closest("#roles")) button.ariaPressed = roleKeys(finding?.label).get(key) === chosen.selecting?.role;
    if (key === "+") button.ariaPressed = Boolean(chosen.selecting?.again);
    if (key.startsWith("Shift+Arrow")) button.lastElementChild.textContent = chosen.selecting ? (key.endsWith("Left") ? "Shorter" : "Longer") : "Word";
    if (["s", "e", "r"].includes(key)) button.hidden = haveRoles(1);
    if (!EDGE_KEYS.includes(key)) continue;
    const edge = edgeFor(key);
    const place = EDGE_KEYS.indexOf(key);
    const name = haveRoles(1) ? "" : edge && !haveRoles(2) ? `${edge.role} ` : place < 2 ? "first " : "second ";
    button.lastElementChild.textContent = name + (place % 2 ? "end" : "start");
    button.ariaPressed = Boolean(edge && chosen.edge) && ["role", "index", "side"].every((part) => edge[part] === chosen.edge[part]);
  }
}

function title() {
  const { passage, sample, finished } = state;
  if (!passage) return sample ? "Check documents" : "Label passages";
  return passage.document + (passage.reopened ? " (reopened)" : sample ? ` (${finished.length + 1} of ${sample})` : "");
}

function drawWork() {
  const { passage } = state;
  const letters = [...(passage?.text ?? "")];
  byId("work").hidden = !passage;
  byId("document").textContent = title();
  byId("skip").textContent = passage?.reopened ? "Close unchanged" : "Skip";
  byId("skip").parentElement.hidden = !commandFor("k");
  if (byId("prompt").textContent !== instruction()) byId("prompt").textContent = instruction();
  byId("passage").dir = passage?.direction ?? "ltr";
  const runs = () => (passage ? drawNested(letters, [0, letters.length], passageMarks()) : []);
  const isUnread = state.sample && byId("passage").dataset.shown !== passage?.key; // a whole document is read from its start
  byId("passage").dataset.shown = passage?.key;
  document.body.classList.toggle("sample", Boolean(state.sample));
  if (redraw("passage", [passage, chosen, state.labels], runs) && !isUnread) {
    const active = [".stretch", ".taken", ".edge-start, .edge-end", ".side.head"].flatMap((selector) => all(selector, byId("passage")));
    active[0]?.scrollIntoView({ block: "nearest" });
  }
  redraw("findings", [passage, chosen.finding, state.labels], () =>
    findingsOf().map((finding, index) => {
      const status = isPending(finding) && finding.score < 1 ? `suggested, ${finding.score.toFixed(2)}` : finding.status;
      const item = drawFinding(letters, asDrawn(finding), element("small", {}, status));
      item.classList.add(finding.status);
      return Object.assign(item, { ariaCurrent: index === chosen.finding, onclick: () => enqueue(() => choose(index)) });
    }),
  );
  drawTools();
}

function estimateLines({ estimate }) {
  if (!estimate) return ["Precision and recall appear after a few random passages."];
  const range = ({ value, low, high }, unit) => `${percent(value)}${unit} (${percent(low)} to ${percent(high)})`;
  const [fewest, most] = estimate.learned;
  const verdict = { true: "More labelling still pays.", false: "More labelling no longer pays.", null: "It is too early to tell whether more labelling pays." };
  return [
    `Precision ${estimate.precision ? range(estimate.precision, "%") : "unknown"}`,
    `Recall ${range(estimate.recall, "%")}`,
    `With 95% intervals, from ${counted(estimate.passages, "random passage")} with ${counted(estimate.findings, "finding")}, ` +
      `predicted when the finder had learned from ${fewest === most ? most : `${fewest} to ${most}`}.`,
    verdict[estimate.pays] + (estimate.gain ? ` The later half of your labels changed F1 by about ${range(estimate.gain, " points")}.` : ""),
  ];
}

// The fields are updated in place, because one may be in use.
function drawNames(labels) {
  const blank = () => element("li", {}, element("input", { type: "text", maxLength: 60 }), element("small", { title: "Findings" }));
  redraw("names", labels.length, () => labels.map(blank));
  labels.forEach(({ name, hue, count }, i) => {
    const [field, counter] = byId("names").children[i].children;
    if (field.defaultValue !== name) field.value = field.defaultValue = name;
    Object.assign(field, { className: `label ${hue}`, ariaLabel: `Rename ${name}`, readOnly: Boolean(state.sample), onchange: () => renameLabel(name, field) });
    counter.textContent = count;
  });
}

function sources({ learned, taught }) {
  if (learned === null) return taught ? "Suggestions are the model's findings." : "Suggestions come from the parser and seed words for now.";
  const own = learned ? `The finder has learned from ${learned}.` : "Suggestions come from the finder that you named, until your labels make a better one.";
  return taught ? `${learned ? own : ""} Passages where the model's findings and the finder disagree come first.` : own;
}

function drawProgress() {
  const { finished, labels, notices, sample } = state;
  const total = labels.reduce((sum, { count }) => sum + count, 0);
  const done = `${counted(finished.length, sample ? "document" : "passage")} and ${counted(total, "finding")} are saved.`;
  for (const part of all("[data-for]")) part.hidden = part.dataset.for !== (sample ? "sample" : "passages");
  byId("progress").textContent = [done, !sample && sources(state), notices.training, notices.problem].filter(Boolean).join(" ");
  redraw("estimate", state.estimate, () => estimateLines(state).map((line) => element("p", {}, line)));
  redraw("model", notices.model ?? "", () => [notices.model ?? ""]);
  byId("measure").checked = state.measuring;
  redraw("added", notices.labels ?? "", () => [notices.labels ?? ""]);
  drawNames(labels);
  const disputed = finished.filter((passage) => passage.disputed);
  byId("disputed").textContent = disputed.length ? `The finder disagrees with the first ${disputed.length}. Click one to reopen it.` : "";
  redraw("finished", finished, () =>
    [...disputed, ...finished.filter((passage) => !passage.disputed)].map(({ key, opening, findings, disputed }) => {
      const onclick = () => enqueue(() => step({ do: "reopen", key }));
      const text = `${disputed ? "Disputed, " : ""}${counted(findings, "finding")}: ${opening}`;
      return element("li", {}, element("button", { className: disputed ? "disputed" : "", onclick }, text));
    }),
  );
}

function draw() {
  if (!state) return;
  drawWork();
  drawProgress();
}
