// Lists the labels that overlap, are cut off or are too small, and what makes the page scroll sideways.
async () => {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const faults = [];
  const SLACK = 1; // a text's box is taller than its glyphs
  // Firefox pads a text's own box, so this one is made of the cells of its first and last characters.
  const glyphsOf = (text) => {
    const [first, last] = [0, text.getNumberOfChars() - 1].map((place) => text.getExtentOfChar(place));
    const onScreen = (x, y) => new DOMPoint(x, y).matrixTransform(text.getScreenCTM());
    const [start, end] = [onScreen(first.x, first.y), onScreen(last.x + last.width, first.y + first.height)];
    return { left: start.x, top: start.y, right: end.x, bottom: end.y };
  };
  for (const svg of document.querySelectorAll("svg.diagram")) {
    const frame = svg.getBoundingClientRect();
    const scale = Math.min(frame.width / svg.viewBox.baseVal.width, frame.height / svg.viewBox.baseVal.height);
    if (!svg.checkVisibility()) continue;
    for (const text of svg.querySelectorAll("text")) {
      if (parseFloat(getComputedStyle(text).fontSize) * scale < 10.99)
        faults.push(`"${text.textContent}" is under 11 px`);
    }
    const box = svg.parentElement;
    if (frame.right > box.getBoundingClientRect().right + 2 && getComputedStyle(box, "::after").content === "none")
      faults.push("a diagram scrolls and does not show it");
    const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, glyphsOf(text)]);
    labels.forEach(([text, box], place) => {
      const beyond = Math.max(
        frame.left - box.left,
        box.right - frame.right,
        frame.top - box.top,
        box.bottom - frame.bottom,
      );
      if (beyond > 0.5) faults.push(`"${text}" is cut off`);
      for (const [otherText, other] of labels.slice(0, place)) {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        if (across > 0 && down > SLACK) faults.push(`"${text}" overlaps "${otherText}"`);
      }
    });
  }
  const scrollsOnPurpose = ".scrolls, .unseen, .editor *, svg *, input, textarea, select";
  for (const element of document.querySelectorAll(`html, body *:not(${scrollsOnPurpose})`)) {
    if (element.clientWidth && element.scrollWidth > element.clientWidth + 4) {
      faults.push(`${element.localName}#${element.id}.${element.getAttribute("class")} is wider than its place`);
    }
  }
  return faults;
};
