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

// A mark for each piece of each side.
function pieceMarks({ sides, hue }) {
  const marks = sides.map((side) => ({ ...side, className: `side ${hue}${side.head ? " head" : ""}` }));
  return marks.flatMap((mark) => mark.spans.map(([start, end]) => ({ ...mark, start, end })));
}

// The code points from start to end, with marks inside one another. One that crosses another's end is cut there.
function drawNested(letters, [start, end], marks) {
  const outerLast = (a, b) => b.start - a.start || a.end - b.end || a.head - b.head;
  const inside = marks.filter((mark) => mark.start < end && start < mark.end);
  const waiting = inside.map((mark) => (mark.start < start ? { ...mark, start, role: "" } : mark)).sort(outerLast);
  function draw(from, to) {
    const runs = [];
    while (waiting.at(-1)?.start < to) {
      const mark = waiting.pop();
      const stop = Math.min(mark.end, to);
      if (stop < mark.end) {
        const rest = { ...mark, start: stop, role: "" };
        waiting.splice(waiting.findLastIndex((other) => outerLast(other, rest) <= 0) + 1, 0, rest);
      }
      const run = element("span", { className: mark.className, mark }, ...draw(mark.start, stop));
      if (mark.role) run.dataset.role = mark.role;
      runs.push(letters.slice(from, mark.start).join(""), run);
      from = stop;
    }
    return [...runs, letters.slice(from, to).join("")];
  }
  return draw(start, end);
}

// A finding in the stretches of its `context`, under its label and the given notes.
function drawFinding(letters, finding, ...notes) {
  const stretches = finding.context.map((stretch) => drawNested(letters, stretch, pieceMarks(finding)));
  const runs = stretches.flatMap((runs, i) => (i ? [" […] ", ...runs] : runs));
  return element(
    "li",
    { className: `finding ${finding.hue}` },
    element("p", { className: "about" }, element("b", { className: "label" }, finding.label), ...notes),
    element("p", { className: "quoted", dir: finding.direction }, ...runs),
  );
}
