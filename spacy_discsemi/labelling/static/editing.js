
// Changes to a link. Its edges are numbered from 0 to 3 in text order; a single unit has the first two only.

const isSingle = ({ first, second }) => first[0] === second[0] && first[1] === second[1];

// The nearest start (side 0) or end (side 1) among the stretches that lies beyond an offset.
function beyond(stretches, side, offset, forwards) {
  const places = stretches.map((stretch) => stretch[side]);
  return forwards ? places.find((place) => place > offset) : places.findLast((place) => place < offset);
}

// The link with one edge at a new place, or null if that leaves a side empty. One side pushes the other away.
function withEdge(link, edge, place, words) {
  const edges = [...link.first, ...link.second];
  edges[edge] = place;
  if (isSingle(link)) return edges[0] < edges[1] ? { ...link, first: edges.slice(0, 2), second: edges.slice(0, 2) } : null;
  if (edge === 1 && place > edges[2]) edges[2] = beyond(words, 0, place - 1, true);
  if (edge === 2 && place < edges[1]) edges[1] = beyond(words, 1, place + 1, false);
  const [a, b, c, d] = edges;
  return a < b && b <= c && c < d ? { ...link, first: [a, b], second: [c, d] } : null;
}

const overlap = (one, other) => one[0] < other[1] && other[0] < one[1];
const areRivals = (link, other) => overlap(link.first, other.first) && overlap(link.second, other.second);

function swapped(link) {
  return isSingle(link) ? link : { ...link, head: link.head === "arg1" ? "arg2" : "arg1" };
}

// A new link from a dependent to a head, or of one stretch alone; null if the two overlap.
function linked(dependent, head = dependent) {
  const [first, second] = dependent[0] <= head[0] ? [dependent, head] : [head, dependent];
  if (head !== dependent && first[1] > second[0]) return null;
  const side = head === dependent ? null : head === first ? "arg1" : "arg2";
  return { label: "", first, second, head: side, score: 1, status: "suggested" };
}

// The whole words that a range of offsets touches, or null.
function wordsWithin(words, start, end) {
  const touched = words.filter((word) => word[1] > start && word[0] < end);
  return touched.length ? [touched[0][0], touched.at(-1)[1]] : null;
}
