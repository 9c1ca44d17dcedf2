// Mark each table, formula and listing that has more to its left or right.
addEventListener("load", async () => {
  const BOXES = ".mlnotes-table, .pst-scrollable-table-container, " +
    "div.math mjx-container, span.math, pre";

  // A formula's scrollWidth would count MathJax's hidden copy for screen readers.
  function widthBeyond(box) {
    const formula = box.matches(".math, mjx-container") && box.querySelector("mjx-math");
    if (!formula) return box.scrollWidth - box.clientWidth - box.scrollLeft;
    return formula.getBoundingClientRect().right - box.getBoundingClientRect().right;
  }

  // Keep the rows' names in view. Of several levels of names, only the last
  // stays if they would fill half of the box.
  function fixNames(table) {
    const cells = [...table.querySelectorAll("th, td")];
    for (const cell of cells) cell.classList.remove("row-name", "last-name");
    const name = table.querySelector("tbody th:last-of-type") ?? table.querySelector("td");
    const lefts = cells.map((cell) => cell.offsetLeft - cells[0].offsetLeft);
    const start = lefts[cells.indexOf(name)];
    const shift = start + name.offsetWidth > table.parentElement.clientWidth / 2 ? start : 0;
    cells.forEach((cell, k) => {
      if (lefts[k] > start) return;
      cell.classList.add("row-name");
      cell.classList.toggle("last-name", lefts[k] === start);
      cell.style.left = `${lefts[k] - shift}px`;
    });
  }

  function mark(boxes) {
    // All are measured before any is changed, so the page is laid out once.
    const sides = boxes.map((box) => [box.scrollLeft > 2, widthBeyond(box) > 2]);
    boxes.forEach((box, k) => {
      box.classList.toggle("more-left", sides[k][0]);
      box.classList.toggle("more-right", sides[k][1]);
    });
  }

  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  const resized = new ResizeObserver((entries) => {
    const boxes = entries.map(({ target }) => target);
    mark(boxes);
    for (const box of boxes.filter((box) => box.matches(".more-left, .more-right"))) {
      box.querySelectorAll(":scope > table:has(td)").forEach(fixNames);
    }
  });
  for (const box of document.querySelectorAll(`article :is(${BOXES})`)) {
    resized.observe(box);
    box.addEventListener("scroll", () => mark([box]), { passive: true });
  }
});
