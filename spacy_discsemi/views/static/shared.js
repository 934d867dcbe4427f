"use strict";
// What the viewer and the labelling page share. Text is only ever set as text.

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The code points from start to end, in a run for each mark. A mark has `spans`, `className` and maybe `role`.
// Where marks overlap, the first counts.
function drawText(letters, [start, end], marks) {
  const edges = marks.flatMap((mark) => mark.spans.flat()).filter((edge) => start < edge && edge < end);
  const cuts = [...new Set([start, ...edges, end])].sort((a, b) => a - b);
  const markAt = (offset) => marks.find(({ spans }) => spans.some(([first, last]) => first <= offset && offset < last));
  const starts = cuts.slice(0, -1).filter((cut, i) => i === 0 || markAt(cut) !== markAt(cuts[i - 1]));
  return starts.map((from, i) => {
    const mark = markAt(from);
    const run = element("span", { className: mark?.className ?? "" }, letters.slice(from, starts[i + 1] ?? end).join(""));
    if (mark?.role && mark.spans[0][0] === from) run.dataset.role = mark.role;
    return run;
  });
}

function sideMarks({ sides, hue }) {
  return sides.map((side) => ({ ...side, className: `side ${hue}${side.head ? " head" : ""}` }));
}

// A relation in the stretches of its `context`, under its label and the given notes.
function drawFinding(letters, relation, ...notes) {
  const stretches = relation.context.map((stretch) => drawText(letters, stretch, sideMarks(relation)));
  const runs = stretches.flatMap((runs, i) => (i ? [" […] ", ...runs] : runs));
  return element(
    "li",
    { className: `finding ${relation.hue}` },
    element("p", { className: "about" }, element("b", { className: "label" }, relation.label), ...notes),
    element("p", { className: "quoted", dir: relation.direction }, ...runs),
  );
}
