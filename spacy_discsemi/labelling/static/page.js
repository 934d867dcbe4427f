
// Keys and clicks become steps. They run one at a time, each on the state that the one before left.

const EDGE_KEYS = ["q", "w", "e", "r"];
const GLANCE = 400; // milliseconds in which a new passage is not finished or skipped, as by a double click
const LOST = "The server does not answer, so nothing more is saved. Run the command again and open its new address.";
let queue = Promise.resolve();
let epoch = 0; // rises when a step is refused, which calls off those that wait behind it
let shownAt = 0; // when the passage appeared
let lasting = ""; // an error that stays until the server answers again

function enqueue(task) {
  const asked = epoch;
  const run = () => asked === epoch && task();
  queue = queue.then(run).catch(fail).then(draw);
}

function fail(error) {
  epoch += 1;
  byId("error").textContent = error.message;
}

async function call(path, options) {
  const response = await fetch(path, options).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer || answer.error) throw new Error(answer?.error ?? LOST);
  return answer;
}

function take(next) {
  const isNew = next.passage?.key !== state?.passage?.key;
  state = next;
  if (isNew) shownAt = performance.now();
  if (isNew) byId("passage").scrollTop = 0;
  if (isNew || chosen.link >= Math.max(linksOf().length, 1)) chooseFirstPending();
}

async function refresh() {
  try {
    take(await call("state"));
    if (lasting) byId("error").textContent = lasting = "";
  } catch (error) {
    byId("error").textContent = lasting = error.message;
  }
}

async function step(action) {
  const body = JSON.stringify({ ...action, revision: state.revision });
  try {
    take(await call("step", { method: "POST", headers: { "Content-Type": "application/json" }, body }));
    byId("error").textContent = "";
  } catch (error) {
    await refresh();
    throw error;
  }
}

const isPending = (link) => link.status === "suggested";
const change = (link) => link && step({ do: "edit", links: linksOf().with(chosen.link, link) });

function choose(index) {
  Object.assign(chosen, { link: index, edge: null, adding: null });
}

function chooseFirstPending() {
  choose(Math.max(linksOf().findIndex(isPending), 0));
}

// Accepting what the finder disputes turns down the link that it stands against.
async function decide(link, status, label = link.label) {
  if (status === "accepted" && !label && state.labels.length > 1) throw new Error("Choose its label.");
  const settles = state.passage.reopened && status === "accepted" && isPending(link);
  const links = linksOf().map((other) => (settles && areRivals(link, other) ? { ...other, status: "rejected" } : other));
  const decided = { ...link, status, label: label || (status === "accepted" ? state.labels[0].name : "") };
  await step({ do: "edit", links: links.with(chosen.link, decided) });
  const order = linksOf().map((_, i) => (chosen.link + 1 + i) % linksOf().length);
  choose(order.find((i) => isPending(linksOf()[i])) ?? chosen.link);
}

async function add(link) {
  if (!link) throw new Error("The two stretches must not overlap.");
  await step({ do: "edit", links: [...linksOf(), link] });
  choose(linksOf().length - 1);
}

function takeStretch(stretch) {
  if (chosen.adding?.dependent) return add(linked(chosen.adding.dependent, stretch));
  const { clauses } = state.passage;
  const next = clauses.find((clause) => clause[0] >= stretch[1]) ?? clauses.findLast((clause) => clause[1] <= stretch[0]);
  Object.assign(chosen, { edge: null, adding: { dependent: stretch, stretch: next ?? stretch } });
}

// While a link is added, an arrow moves to the next clause, and with Shift moves the stretch's end.
function moveStretch(forwards, endOnly) {
  const { clauses } = state.passage;
  const [start, end] = chosen.adding.stretch;
  const next = forwards ? clauses.find((clause) => clause[0] >= end) : clauses.findLast((clause) => clause[1] <= start);
  const newEnd = beyond(clauses, 1, end, forwards);
  chosen.adding.stretch = endOnly ? [start, newEnd > start ? newEnd : end] : (next ?? [start, end]);
}

function moveEdge(link, forwards, byWord) {
  const { words, clauses } = state.passage;
  const offset = [...link.first, ...link.second][chosen.edge];
  return change(withEdge(link, chosen.edge, beyond(byWord ? words : clauses, chosen.edge % 2, offset, forwards), words));
}

// What a key does now, or nothing if it does not apply. Each button stands for a key.
function commandFor(key) {
  if (key === "u") return state.undoable && (() => step({ do: "undo" }).then(chooseFirstPending));
  if (!state.passage) return null;
  const { adding, edge } = chosen;
  const link = adding ? null : linksOf()[chosen.link];
  const label = state.labels[Number(key) - 1]?.name;
  const [, shift, arrow] = key.match(/^(Shift\+)?Arrow(Left|Right)$/) ?? [];
  const forwards = (arrow === "Right") === (state.passage.direction === "ltr");
  const count = linksOf().length;
  if (label && adding?.dependent) return () => add({ ...linked(adding.dependent), label, status: "accepted" });
  if (label) return link && (() => decide(link, "accepted", label));
  if (arrow && adding) return () => moveStretch(forwards, shift);
  if (arrow) return link && edge !== null && (() => moveEdge(link, forwards, shift));
  if (EDGE_KEYS.includes(key)) {
    const exists = link && link.status !== "rejected" && (EDGE_KEYS.indexOf(key) < 2 || !isSingle(link));
    return exists && (() => (chosen.edge = EDGE_KEYS.indexOf(key)));
  }
  return {
    a: link && (() => decide(link, "accepted")),
    x: link && (() => decide(link, "rejected")),
    s: link && !isSingle(link) && (() => change(swapped(link))),
    n: () => Object.assign(chosen, { edge: null, adding: { stretch: state.passage.clauses[0] } }),
    " ": adding && (() => takeStretch(adding.stretch)),
    Escape: (adding || edge !== null) && (() => choose(chosen.link)),
    ArrowDown: count && (() => choose((chosen.link + 1) % count)),
    ArrowUp: count && (() => choose((chosen.link + count - 1) % count)),
    Enter: !adding && (() => step({ do: "finish" })),
    k: () => step({ do: "skip" }),
  }[key];
}

function press(key) {
  const pressedAt = performance.now();
  enqueue(() => {
    const isHasty = ["Enter", "k"].includes(key) && pressedAt - shownAt < GLANCE;
    const command = state && !isHasty && commandFor(key);
    return command ? command() : undefined;
  });
}

// Enter and Space are the page's keys again, not those of the button that was last used.
const focusPassage = () => byId("passage").focus({ preventScroll: true });

function renameLabel(label, field) {
  const name = field.value;
  const merges = state.labels.some((other) => other.name !== label && other.name.toLowerCase() === name.trim().toLowerCase());
  if (name === label) return;
  field.value = label;
  if (document.activeElement === field) focusPassage();
  if (!merges || confirm(`Merge "${label}" into "${name}"?`)) enqueue(() => step({ do: "rename", label, name }));
}

// The offset in the passage of a place in its nodes.
function offsetOf(node, offset) {
  const before = new Range();
  before.selectNodeContents(byId("passage"));
  if (before.comparePoint(node, offset) < 0) return 0;
  if (before.comparePoint(node, offset) === 0) before.setEnd(node, offset);
  return [...before.toString()].length;
}

function point(start, end) {
  const { words, clauses } = state.passage;
  const link = linksOf()[chosen.link];
  const holds = ([first, last]) => first <= start && start <= last;
  const [stretch, word] = [wordsWithin(words, start, end), words.find(holds)];
  if (start < end) return stretch && takeStretch(stretch);
  if (chosen.adding) return clauses.some(holds) && takeStretch(clauses.find(holds));
  if (chosen.edge !== null) return word && change(withEdge(link, chosen.edge, word[chosen.edge % 2], words));
  const index = linksOf().findIndex(({ first, second }) => holds(first) || holds(second));
  if (index >= 0) choose(index);
}

byId("passage").addEventListener("mousedown", () => {
  const release = () => {
    const selection = getSelection();
    if (!selection.rangeCount) return;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const offsets = [offsetOf(startContainer, startOffset), offsetOf(endContainer, endOffset)];
    selection.removeAllRanges();
    enqueue(() => point(...offsets));
  };
  addEventListener("mouseup", release, { once: true });
});
document.addEventListener("click", (event) => {
  const button = event.target.closest("button, [type=checkbox]");
  if (button?.dataset.key) press(button.dataset.key);
  if (button && (event.detail || button.closest("#finished, #saving"))) focusPassage();
});
document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : (event.shiftKey ? "Shift+" : "") + event.key;
  const isTyping = event.target.matches("input[type=text]");
  if (key === "Escape" && isTyping) event.target.value = event.target.defaultValue;
  if (key === "Escape") focusPassage();
  if (isTyping || (event.target.matches("button, input") && ["Enter", " "].includes(key))) return;
  const isUndo = key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  const isOurs = /^([1-9axsnqwerku ]|Enter|Escape|(Shift\+)?Arrow\w+)$/.test(key) && !(event.ctrlKey || event.metaKey || event.altKey);
  if (!isUndo && !isOurs) return;
  event.preventDefault();
  if (!event.repeat || key.includes("Arrow")) press(isUndo ? "u" : key);
});
byId("add").addEventListener("submit", (event) => {
  const name = byId("name").value;
  event.preventDefault();
  event.target.reset();
  focusPassage();
  enqueue(() => step({ do: "add", name }));
});
byId("measure").addEventListener("change", ({ target: { checked } }) => enqueue(() => step({ do: "measure", on: checked })));
byId("save").addEventListener("click", () => enqueue(() => step({ do: "save" })));

function poll() {
  enqueue(refresh);
  queue.then(() => setTimeout(poll, state?.passage ? 1000 : 200));
}
poll();
