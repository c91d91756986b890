// Measurements of a rendered page. Each gives a list of faults, in words.

const CONTROLS = "a[href], button, input, select, textarea, summary";
const nameOf = (node) => node?.outerHTML.replace(/\s+/g, " ").slice(0, 110);
const takesClicksFor = (control, hit) => control.contains(hit) || hit?.closest("label")?.control === control;

// The boxes of a control, without what its ancestors cut off.
function boxesOf(control) {
  return [...control.getClientRects()].flatMap(({ left, top, right, bottom }) => {
    for (let node = control.parentElement; node !== document.body; node = node.parentElement) {
      if (getComputedStyle(node).overflow === "visible") continue;
      const frame = node.getBoundingClientRect();
      [left, top] = [Math.max(left, frame.left), Math.max(top, frame.top)];
      [right, bottom] = [Math.min(right, frame.right), Math.min(bottom, frame.bottom)];
    }
    return right - left > 4 && bottom - top > 4 ? [{ left, top, right, bottom }] : [];
  });
}

// A cross through the middle, from edge to edge: corners may be rounded.
function pointsIn({ left, top, right, bottom }) {
  const steps = (from, to) => [0, 0.25, 0.5, 0.75, 1].map((share) => from + 2 + share * (to - from - 4));
  const [xs, ys] = [steps(left, right), steps(top, bottom)];
  return [...xs.map((x) => [x, ys[2]]), ...[xs[1], xs[2], xs[3]].flatMap((x) => ys.map((y) => [x, y]))];
}

window.stolenClicks = (within = "body") => {
  const faults = new Set();
  for (const control of document.querySelector(within).querySelectorAll(CONTROLS)) {
    if (!control.checkVisibility({ visibilityProperty: true }) || control.matches(":disabled, .skip")) continue;
    control.scrollIntoView({ block: "center", inline: "center" });
    for (const [x, y] of boxesOf(control).flatMap(pointsIn)) {
      const hit = document.elementFromPoint(x, y);
      const thief = hit?.closest(CONTROLS);
      if (takesClicksFor(control, hit) || (!thief && hit?.contains(control))) continue;
      // A card's bookmark is meant to sit on its poster, which only repeats the title's link.
      if (control.matches(".poster-link") && hit?.closest(".watch")) continue;
      faults.add(`${nameOf(control)} loses clicks to ${nameOf(thief ?? hit)}`);
    }
  }
  return [...faults];
};

window.nextFrame = () => new Promise(requestAnimationFrame);

window.isInSight = (node) =>
  boxesOf(node).length > 0 &&
  boxesOf(node).flatMap(pointsIn).every(([x, y]) => {
    const hit = document.elementFromPoint(x, y);
    return takesClicksFor(node, hit) || hit?.contains(node);
  });

window.hiddenFocus = [];
addEventListener("keyup", () => {
  const focused = document.activeElement;
  if (focused !== document.body && !isInSight(focused)) hiddenFocus.push(nameOf(focused));
});

window.spoiltTitles = () =>
  [...document.querySelectorAll(".poster b")].flatMap((title) => {
    const range = new Range();
    range.selectNodeContents(title);
    const [text, room] = [range.getBoundingClientRect(), title.getBoundingClientRect()];
    const lineHeight = parseFloat(getComputedStyle(title).lineHeight);
    const lines = new Set([...range.getClientRects()].map((line) => line.top)).size;
    const isBroken = [...title.textContent.matchAll(/[\p{sc=Latin}\p{sc=Cyrillic}\p{N}'’]+/gu)].some((word) => {
      range.setStart(title.firstChild, word.index);
      range.setEnd(title.firstChild, word.index + word[0].length);
      return range.getClientRects().length > 1;
    });
    const overflows = text.width > room.width + 1 || lines * lineHeight > room.height + 1;
    const fault = isBroken ? "breaks a word" : overflows && "overflows";
    return fault ? [`${title.textContent} ${fault} (${title.parentElement.className})`] : [];
  });
