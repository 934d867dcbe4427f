
// Changes to a finding. Its `roles` are pairs of a name and spans, the head first. A piece is one span of one role.

const headOf = (finding) => finding.roles[0][0];
const spansOf = (finding, role) => finding.roles.find(([name]) => name === role)?.[1] ?? [];
const overlap = (one, other) => one[0] < other[1] && other[0] < one[1];
const inTextOrder = (one, other) => one[0] - other[0] || other[1] - one[1];

function piecesOf(finding) {
  const pieces = finding.roles.flatMap(([role, spans]) => spans.map((span, index) => ({ role, index, span })));
  return pieces.sort((one, other) => inTextOrder(one.span, other.span));
}

// The spans in text order. Those that are nearer than that become one.
function joined(spans, near = 0) {
  const stretches = [];
  for (const [start, end] of spans.toSorted(inTextOrder)) {
    const last = stretches.at(-1);
    if (last && start < last[1] + near) last[1] = Math.max(last[1], end);
    else stretches.push([start, end]);
  }
  return stretches;
}

function withRole(finding, role, spans) {
  const roles = new Map(finding.roles).set(role, joined(spans));
  return { ...finding, roles: [...roles].filter(([, own]) => own.length) };
}

const withPiece = (finding, { role, index }, span) => withRole(finding, role, spansOf(finding, role).with(index, span));

// The nearest start (side 0) or end (side 1) among the stretches that lies beyond an offset.
function beyond(stretches, side, offset, forwards) {
  const places = stretches.map((stretch) => stretch[side]);
  return forwards ? places.find((place) => place > offset) : places.findLast((place) => place < offset);
}

// The finding with one edge at a new place, or null if that leaves a piece empty. With `pushes`, a piece that it runs into gives way.
function withEdge(finding, edge, place, words, pushes) {
  const before = spansOf(finding, edge.role)[edge.index];
  const span = before.with(edge.side, place);
  if (!(span[0] < span[1])) return null;
  const moved = withPiece(finding, edge, span);
  const other = pushes && piecesOf(finding).find((piece) => piece.role !== edge.role && overlap(piece.span, span) && !overlap(piece.span, before));
  if (!other) return moved;
  const rest = other.span.with(1 - edge.side, beyond(words, 1 - edge.side, place + (edge.side ? -1 : 1), edge.side === 1));
  return rest[0] < rest[1] ? withPiece(moved, other, rest) : null;
}

function areRivals(finding, other) {
  const [ours, theirs] = [finding, other].map(piecesOf);
  return [0, -1].every((at) => overlap(ours.at(at).span, theirs.at(at).span));
}

// The head and the one other role change places. A pair that had no head gets one.
function swapped(finding) {
  const [[head, heads], [role, spans]] = finding.roles;
  const names = head === "arg1" && role === "arg2" ? ["head", "dependent"] : [head, role];
  return { ...finding, roles: [[names[0], spans], [names[1], heads]] };
}

// A new finding of one stretch, or of a head and a dependent. The server gives them the names that its label has.
function newFinding(head, dependent) {
  const roles = dependent ? [["head", [head]], ["dependent", [dependent]]] : [["unit", [head]]];
  return { label: "", roles, score: 1, status: "suggested" };
}

// The whole words that a range of offsets touches, or null.
function wordsWithin(words, start, end) {
  const touched = words.filter((word) => word[1] > start && word[0] < end);
  return touched.length ? [touched[0][0], touched.at(-1)[1]] : null;
}
