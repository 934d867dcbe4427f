
// The page, drawn from the server's state and from what is chosen on this page.

let state = null;
const chosen = {
  link: 0, // its index
  edge: null,
  adding: null, // for a new link: the `dependent` once it is taken, and the `stretch` under the cursor
};
const drawnFrom = new Map();

const linksOf = () => state.passage?.links ?? [];
const percent = (share) => Math.round(100 * share);

// Parts that take the focus or are scrolled are redrawn only when they have changed.
function redraw(id, source, draw) {
  const json = JSON.stringify(source);
  if (drawnFrom.get(id) === json) return false;
  drawnFrom.set(id, json);
  byId(id).replaceChildren(...draw());
  return true;
}

function asRelation(link) {
  const label = state.labels.find(({ name }) => name === link.label);
  const roles = label?.roles ?? ["dependent", "head"];
  const sides = (isSingle(link) ? [link.first] : [link.first, link.second]).map((stretch, i) => {
    const head = link.head ? link.head === `arg${i + 1}` : i === 0;
    return { spans: [stretch], head, role: link.head ? roles[Number(head)] : "" };
  });
  const context = link.second[0] - link.first[1] > 80 ? [link.first, link.second] : [[link.first[0], link.second[1]]];
  return { label: link.label || "no label yet", hue: label?.hue ?? "grey", sides, context, direction: state.passage.direction };
}

function passageMarks() {
  const { adding, edge } = chosen;
  const current = adding ? null : linksOf()[chosen.link];
  const marks = current && current.status !== "rejected" ? sideMarks(asRelation(current)) : [];
  if (edge !== null && marks.length) marks[edge >> 1].className += edge % 2 ? " edge-end" : " edge-start";
  if (adding?.dependent) marks.push({ spans: [adding.dependent], className: "side grey", role: "dependent" });
  if (adding) marks.unshift({ spans: [adding.stretch], className: "stretch" });
  const others = linksOf().filter((link) => link !== current && link.status !== "rejected");
  return [...marks, ...others.map((link) => ({ spans: [link.first, link.second], className: `other ${asRelation(link).hue}` }))];
}

function instruction() {
  const pending = linksOf().filter((link) => link.status === "suggested").length;
  if (!state.passage && state.notices.problem) return state.notices.problem;
  if (!state.passage) return state.waiting ? "Reading your documents…" : "No passage is left. Save the model, or give more text.";
  if (chosen.adding?.dependent) return "Now select the head, or give a label to this stretch alone.";
  if (chosen.adding) return "Select the dependent, such as the condition or the reason.";
  if (chosen.edge !== null) return "Move the edge with the arrows, or click a word.";
  const { label, status } = linksOf()[chosen.link] ?? {};
  const question = status !== "suggested" ? `This one is ${status}.` : label ? `Is this “${label}”?` : "Label this, or reject it.";
  if (pending) return `${question} ${counted(pending, "suggestion")} left; ↑ and ↓ go between them.`;
  return "Select two stretches for any relation that is missing, then finish the passage.";
}

function drawWork() {
  const { passage } = state;
  const letters = [...(passage?.text ?? "")];
  byId("work").hidden = !passage;
  byId("document").textContent = passage ? `${passage.document}${passage.reopened ? " (reopened)" : ""}` : "Label passages";
  byId("skip").textContent = passage?.reopened ? "Close unchanged" : "Skip";
  if (byId("prompt").textContent !== instruction()) byId("prompt").textContent = instruction();
  byId("passage").dir = passage?.direction ?? "ltr";
  const runs = () => (passage ? drawText(letters, [0, letters.length], passageMarks()) : []);
  if (redraw("passage", [passage, chosen, state.labels], runs)) {
    const active = [".stretch", ".edge-start, .edge-end", ".side"].flatMap((selector) => all(selector, byId("passage")));
    active[0]?.scrollIntoView({ block: "nearest" });
  }
  redraw("links", [passage, chosen.link, state.labels], () =>
    linksOf().map((link, index) => {
      const status = link.status === "suggested" && link.score < 1 ? `suggested, ${link.score.toFixed(2)}` : link.status;
      const finding = drawFinding(letters, asRelation(link), element("small", {}, status));
      finding.classList.add(link.status);
      return Object.assign(finding, { ariaCurrent: index === chosen.link, onclick: () => enqueue(() => choose(index)) });
    }),
  );
  redraw("labels", state.labels.map(({ name }) => name), () =>
    state.labels.map(({ name, hue }, i) => {
      const button = element("button", { className: hue }, element("b", { className: "label" }, name));
      if (i < 9) button.prepend(element("kbd", {}, String(i + 1)), " ");
      button.dataset.key = i + 1;
      return button;
    }),
  );
  for (const button of all("button[data-key]")) {
    const { key } = button.dataset;
    button.disabled = !commandFor(key);
    if (EDGE_KEYS.includes(key)) button.ariaPressed = EDGE_KEYS[chosen.edge] === key;
    if (key.startsWith("Shift")) button.lastElementChild.textContent = chosen.adding ? (key.endsWith("Left") ? "Shorter" : "Longer") : "Word";
  }
}

function estimateLines({ estimate }) {
  if (!estimate) return ["Precision and recall appear after a few random passages."];
  const range = ({ value, low, high }, unit) => `${percent(value)}${unit} (${percent(low)} to ${percent(high)})`;
  const [fewest, most] = estimate.learned;
  const verdict = { true: "More labelling still pays.", false: "More labelling no longer pays.", null: "It is too early to tell whether more labelling pays." };
  return [
    `Precision ${estimate.precision ? range(estimate.precision, "%") : "unknown"}`,
    `Recall ${range(estimate.recall, "%")}`,
    `With 95% intervals, from ${counted(estimate.passages, "random passage")} with ${counted(estimate.relations, "relation")}, ` +
      `predicted when the finder had learned from ${fewest === most ? most : `${fewest} to ${most}`}.`,
    verdict[estimate.pays] + (estimate.gain ? ` The later half of your labels changed F1 by about ${range(estimate.gain, " points")}.` : ""),
  ];
}

// The fields are updated in place, because one may be in use.
function drawNames(labels) {
  const blank = () => element("li", {}, element("input", { type: "text", maxLength: 60 }), element("small", { title: "Relations" }));
  redraw("names", labels.length, () => labels.map(blank));
  labels.forEach(({ name, hue, count }, i) => {
    const [field, counter] = byId("names").children[i].children;
    if (field.defaultValue !== name) field.value = field.defaultValue = name;
    Object.assign(field, { className: `label ${hue}`, ariaLabel: `Rename ${name}`, onchange: () => renameLabel(name, field) });
    counter.textContent = count;
  });
}

function drawProgress() {
  const { finished, labels, learned, notices } = state;
  const total = labels.reduce((sum, { count }) => sum + count, 0);
  const source = learned ? `The finder has learned from ${learned}.` : "Suggestions come from the parser for now.";
  const done = `${counted(finished.length, "passage")} and ${counted(total, "relation")} are saved.`;
  byId("progress").textContent = [done, source, notices.training, notices.problem].filter(Boolean).join(" ");
  redraw("estimate", state.estimate, () => estimateLines(state).map((line) => element("p", {}, line)));
  redraw("model", notices.model ?? "", () => [notices.model ?? ""]);
  byId("measure").checked = state.measuring;
  redraw("added", notices.labels ?? "", () => [notices.labels ?? ""]);
  drawNames(labels);
  const disputed = finished.filter((passage) => passage.disputed);
  byId("disputed").textContent = disputed.length ? `The finder disagrees with the first ${disputed.length}. Click one to reopen it.` : "";
  redraw("finished", finished, () =>
    [...disputed, ...finished.filter((passage) => !passage.disputed)].map(({ key, opening, relations, disputed }) => {
      const onclick = () => enqueue(() => step({ do: "reopen", key }));
      const text = `${disputed ? "Disputed, " : ""}${counted(relations, "relation")}: ${opening}`;
      return element("li", {}, element("button", { className: disputed ? "disputed" : "", onclick }, text));
    }),
  );
}

function draw() {
  if (!state) return;
  drawWork();
  drawProgress();
}
