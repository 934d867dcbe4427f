
// Keys and clicks become steps. They run one at a time, each on the state that the one before left.

const EDGE_KEYS = ["q", "w", "e", "r"];
const GLANCE = 400; // milliseconds in which a new passage is not finished or skipped, as by a double click
const DRAG = 10; // pixels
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
  if (isNew || chosen.finding >= Math.max(findingsOf().length, 1)) chooseFirstPending();
  const isGone = (piece) => piece && !(current() && spansOf(current(), piece.role)[piece.index]);
  if (isGone(chosen.edge) || isGone(chosen.piece) || (chosen.selecting?.role && !current())) choose(chosen.finding);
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

const change = (finding) => finding && step({ do: "edit", findings: findingsOf().with(chosen.finding, finding) });
const select = (selecting) => Object.assign(chosen, { edge: null, selecting });

function choose(index, piece = null) {
  Object.assign(chosen, { finding: index, piece, edge: null, selecting: null });
}

function chooseFirstPending() {
  choose(Math.max(findingsOf().findIndex(isPending), 0));
}

// Accepting what the finder disputes turns down the finding that it stands against.
async function decide(finding, status, label = finding.label) {
  if (status === "accepted" && !label && state.labels.length > 1) throw new Error("Choose its label.");
  const decided = { ...finding, status, label: label || (status === "accepted" ? state.labels[0].name : "") };
  const roles = rolesOf(decided.label);
  const isReshaped = finding.roles.slice(1).some(([role]) => !roles.includes(role)) && !(roles.length === 2 && finding.roles.length === 2);
  if (isReshaped && status === "accepted") return change({ ...decided, status: "suggested" }); // the user is yet to see its new roles
  const settles = state.passage.reopened && status === "accepted" && isPending(finding) && haveRoles(2);
  const findings = findingsOf().map((other) => (settles && areRivals(finding, other) ? { ...other, status: "rejected" } : other));
  await step({ do: "edit", findings: findings.with(chosen.finding, decided) });
  const order = findingsOf().map((_, i) => (chosen.finding + 1 + i) % findingsOf().length);
  choose(order.find((i) => isPending(findingsOf()[i])) ?? chosen.finding);
}

async function add(finding) {
  await step({ do: "edit", findings: [...findingsOf(), finding] });
  choose(findingsOf().length - 1);
}

// Shift with the first letter of a role's name that no other has taken. The roles are those of this label.
function roleKeys(label) {
  const keys = new Map();
  for (const role of rolesOf(label)) {
    const letters = [...role.toLowerCase(), ..."abcdefghijklmnopqrstuvwxyz"].filter((letter) => letter !== letter.toUpperCase());
    keys.set(letters.map((letter) => `Shift+${letter}`).find((key) => !keys.has(key)) ?? `Role ${role}`, role);
  }
  return keys;
}

// Q and W are the edges of the chosen piece, and E and R those of the next.
function edgeFor(key) {
  const pieces = current() ? piecesOf(current()) : [];
  const first = pieces.findIndex(({ role, index }) => role === chosen.piece?.role && index === chosen.piece.index);
  const place = EDGE_KEYS.indexOf(key);
  const piece = pieces[Math.max(first, 0) + (place >> 1)];
  return piece && { role: piece.role, index: piece.index, side: place % 2 };
}

// The cursor goes to the role's span, or its next one. For a role that is missing it starts at the head.
function chooseRole(role) {
  const spans = spansOf(current(), role);
  const index = chosen.selecting?.role === role && chosen.piece ? (chosen.piece.index + 1) % spans.length : 0;
  const [[head]] = current().roles[0][1];
  const stretch = spans[index] ?? state.passage.clauses.find(([, end]) => end > head) ?? current().roles[0][1][0];
  choose(chosen.finding, spans.length ? { role, index } : null);
  select({ role, stretch });
}

// The stretch takes the place of the role's chosen span, or joins its spans. Without a stretch, that span is removed.
async function fill(role, stretch, again) {
  const finding = current();
  const named = headOf(finding) === "unit" ? { ...finding, roles: [[rolesOf(finding.label).at(-1), finding.roles[0][1]]] } : finding;
  const kept = spansOf(named, role).filter((_, index) => again || (chosen.piece?.role === role && index !== chosen.piece.index));
  await change(withRole(named, role, stretch ? [...kept, stretch] : kept));
  const index = stretch ? spansOf(current(), role).findIndex((span) => overlap(span, stretch)) : -1;
  choose(chosen.finding, index < 0 ? null : { role, index });
}

// Among pairs, the first stretch is the dependent and the second its head. Otherwise a stretch waits for a label or a role.
function takeStretch(stretch) {
  const { role, taken, again } = chosen.selecting ?? {};
  const { clauses } = state.passage;
  if (role) return fill(role, stretch, again);
  if (!state.labels.some(({ roles }) => roles.length === 2)) return select({ taken: stretch, stretch });
  if (taken && overlap(taken, stretch)) throw new Error("The two stretches must not overlap.");
  if (taken) return add(newFinding(stretch, taken));
  const next = clauses.find((clause) => clause[0] >= stretch[1]) ?? clauses.findLast((clause) => clause[1] <= stretch[0]);
  select({ taken: stretch, stretch: next ?? stretch });
}

// An arrow moves the cursor to the next clause, and with Shift moves its end.
function moveStretch(forwards, endOnly) {
  const { clauses } = state.passage;
  const { selecting } = chosen;
  const [start, end] = selecting.stretch;
  const next = forwards ? clauses.find((clause) => clause[0] >= end) : clauses.findLast((clause) => clause[0] < start);
  const newEnd = beyond(clauses, 1, end, forwards);
  if (selecting.taken === selecting.stretch) selecting.taken = null;
  selecting.stretch = endOnly ? [start, newEnd > start ? newEnd : end] : (next ?? [start, end]);
}

const placeEdge = (place) => change(withEdge(current(), chosen.edge, place, state.passage.words, rolesOf(current().label).length === 2));

function moveEdge(forwards, byWord) {
  const { words, clauses } = state.passage;
  const { role, index, side } = chosen.edge;
  return placeEdge(beyond(byWord ? words : clauses, side, spansOf(current(), role)[index][side], forwards));
}

// What a key does now, or nothing if it does not apply. Each button stands for a key.
function commandFor(key) {
  if (key === "u") return state.undoable && (() => step({ do: "undo" }).then(chooseFirstPending));
  if (!state.passage) return null;
  const { selecting, edge, piece } = chosen;
  const isNew = selecting && !selecting.role;
  const finding = isNew ? null : findingsOf()[chosen.finding];
  const label = state.labels[Number(key) - 1]?.name;
  const role = roleKeys(current()?.label).get(key);
  const [, shift, arrow] = key.match(/^(Shift\+)?Arrow(Left|Right)$/) ?? [];
  const forwards = (arrow === "Right") === (state.passage.direction === "ltr");
  const count = findingsOf().length;
  if (label && isNew) return () => add({ ...newFinding(selecting.taken ?? selecting.stretch), label, status: "accepted" });
  if (label) return finding && (() => decide(finding, "accepted", label));
  if (role && (!current() || headOf(current()) === "arg1")) return null;
  if (role) return isNew ? () => fill(role, selecting.taken ?? selecting.stretch, selecting.again) : () => chooseRole(role);
  if (arrow) return selecting ? () => moveStretch(forwards, shift) : edge && (() => moveEdge(forwards, shift));
  if (EDGE_KEYS.includes(key)) return !isNew && edgeFor(key) && (() => Object.assign(chosen, { edge: edgeFor(key), selecting: null }));
  const isRemovable = piece && !isNew && (piece.role !== headOf(finding) || finding.roles[0][1].length > 1);
  return {
    a: finding && (() => decide(finding, "accepted")),
    x: finding && (() => decide(finding, "rejected")),
    s: finding?.roles.length === 2 && (() => change(swapped(finding)).then(() => choose(chosen.finding))),
    n: state.passage.clauses.length && (() => select({ stretch: state.passage.clauses[0] })),
    " ": selecting && (() => takeStretch(selecting.stretch)),
    "+": selecting && current() && (() => (selecting.again = !selecting.again)),
    Delete: isRemovable && (() => fill(piece.role, null)),
    Escape: (selecting || edge) && (() => choose(chosen.finding)),
    ArrowDown: count && (() => choose((chosen.finding + 1) % count)),
    ArrowUp: count && (() => choose((chosen.finding + count - 1) % count)),
    Enter: !selecting && (() => step({ do: "finish" })),
    k: (!state.sample || state.passage.reopened) && (() => step({ do: "skip" })),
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
  const holds = ([first, last]) => first <= start && start <= last;
  const [stretch, word, clause] = [wordsWithin(words, start, end), words.find(holds), clauses.find(holds)];
  if (start < end) return stretch && takeStretch(stretch);
  if (chosen.selecting) return clause && takeStretch(clause);
  if (chosen.edge) return word && placeEdge(word[chosen.edge.side]);
  const pieceOf = (finding) => finding?.status !== "rejected" && piecesOf(finding).findLast(({ span }) => holds(span));
  const index = current() && pieceOf(current()) ? chosen.finding : findingsOf().findIndex(pieceOf);
  if (index >= 0) return choose(index, haveRoles(2) ? null : pieceOf(findingsOf()[index]));
  if (clause && !haveRoles(2)) return takeStretch(clause);
}

// Chromium loses the selection of a drag that begins at the very middle of a letter, so its start is noted here.
byId("passage").addEventListener("mousedown", (down) => {
  const caret = document.caretPositionFromPoint?.(down.clientX, down.clientY);
  const pressed = caret && offsetOf(caret.offsetNode, caret.offset);
  const release = ({ clientX, clientY }) => {
    const selection = getSelection();
    if (!selection.rangeCount) return;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const offsets = [offsetOf(startContainer, startOffset), offsetOf(endContainer, endOffset)];
    if (caret && selection.isCollapsed && Math.hypot(clientX - down.clientX, clientY - down.clientY) > DRAG) offsets[0] = pressed;
    selection.removeAllRanges();
    enqueue(() => point(Math.min(...offsets), Math.max(...offsets)));
  };
  addEventListener("mouseup", release, { once: true });
});
document.addEventListener("click", (event) => {
  const button = event.target.closest("button, [type=checkbox]");
  if (button?.dataset.key) press(button.dataset.key);
  if (button && (event.detail || button.closest("#finished, #saving"))) focusPassage();
});

// Shift counts with letters and arrows alone, since some keyboards need it for digits.
function keyOf({ key, shiftKey }) {
  const isLetter = key.length === 1 && key.toLowerCase() !== key.toUpperCase();
  const name = isLetter ? key.toLowerCase() : ({ 0: "10", Backspace: "Delete" }[key] ?? key);
  return (shiftKey && (isLetter || key.startsWith("Arrow")) ? "Shift+" : "") + name;
}

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  const isTyping = event.target.matches("input[type=text]");
  if (key === "Escape" && isTyping) event.target.value = event.target.defaultValue;
  if (key === "Escape") focusPassage();
  if (isTyping || (event.target.matches("button, input") && ["Enter", " "].includes(key))) return;
  const isUndo = key === "z" && (event.ctrlKey || event.metaKey);
  const isOurs = /^([1-9axsnqwerku +]|10|Enter|Escape|Delete|Arrow\w+|Shift\+.+)$/.test(key) && !(event.ctrlKey || event.metaKey || event.altKey);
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
