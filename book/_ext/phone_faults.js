// Run at phone width by check_pages.py. Returns a list of faults.
() => {
  const faults = [];
  const all = (selector) => document.querySelectorAll(`article ${selector}`);

  // Terms, and the names of parameters.
  for (const name of all(":is(b, strong, .sig-param .pre)")) {
    const word = name.textContent;
    const letters = document.createRange();
    letters.selectNodeContents(name);
    const lines = new Set([...letters.getClientRects()].map((box) => box.top));
    if (/^\w+$/.test(word) && lines.size > 1) {
      faults.push(`a name breaks in mid-word: ${word}`);
    }
  }

  // A formula may pass an edge only inside a box that scrolls.
  for (const formula of all("mjx-math")) {
    const { right } = formula.getBoundingClientRect();
    for (let box = formula.parentElement; box.closest("article"); box = box.parentElement) {
      const overflow = getComputedStyle(box).overflowX;
      if (overflow === "visible") continue;
      if (overflow === "hidden" && right > box.getBoundingClientRect().right + 1) {
        faults.push(`a formula is cut off: ${formula.parentElement.textContent.slice(0, 60)}`);
      }
      break;
    }
  }
  return faults;
}
