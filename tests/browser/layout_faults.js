// Lists the labels that overlap or are cut off, and what makes the page scroll sideways.
() => {
  const faults = [];
  const SLACK = 1; // a text's box is taller than its glyphs
  for (const svg of document.querySelectorAll("svg.diagram")) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
    labels.forEach(([text, box], place) => {
      const beyond = Math.max(
        frame.left - box.left,
        box.right - frame.right,
        frame.top - box.top,
        box.bottom - frame.bottom,
      );
      if (beyond > 0.5) faults.push(`"${text}" is cut off`);
      if (box.height < 7.5) faults.push(`"${text}" is too small to read`);
      for (const [otherText, other] of labels.slice(0, place)) {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        if (across > 0 && down > SLACK) faults.push(`"${text}" overlaps "${otherText}"`);
      }
    });
  }
  const scrollsOnPurpose = ".wide, .scrolls, .unseen, .editor *, svg *, input, textarea, select";
  for (const element of document.querySelectorAll(`html, body *:not(${scrollsOnPurpose})`)) {
    if (element.clientWidth && element.scrollWidth > element.clientWidth + 4) {
      faults.push(`${element.localName}#${element.id}.${element.getAttribute("class")} is wider than its place`);
    }
  }
  return faults;
};
