// Run by check_pages.py at each width. Scrolls every table and formula that is
// too wide to its end, and returns a list of faults.
async () => {
  const faults = [];
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const hasCue = (box) => getComputedStyle(box, "::after").content.includes("›");
  const report = (fault, box) => faults.push(`${fault}: ${box.textContent.trim().slice(0, 60)}`);
  await frame();

  const boxes = [...document.querySelectorAll("article :is(table, mjx-math)")].flatMap((part) => {
    let box = part.parentElement;
    while (box && !/auto|scroll/.test(getComputedStyle(box).overflowX)) box = box.parentElement;
    if (!box?.closest("article")) return [];
    const beyond = part.getBoundingClientRect().right - box.getBoundingClientRect().right;
    if (beyond < 1 && hasCue(box)) report("a cue with nothing to scroll to", box);
    return beyond > 4 ? [box] : [];
  });
  for (const box of boxes) if (!hasCue(box)) report("no cue to scroll", box);
  for (const box of boxes) box.scrollLeft = box.scrollWidth;
  await frame();
  for (const box of boxes) {
    if (hasCue(box)) report("a cue beyond the end", box);
    const { left, width } = box.getBoundingClientRect();
    for (const name of box.querySelectorAll("tbody :is(th:last-of-type, td:first-child)")) {
      const cell = name.getBoundingClientRect();
      if (cell.left < left - 2) report("a row's name scrolls away", name);
      if (cell.right > left + 0.65 * width) report("a row's name hides its row", name);
    }
  }
  return faults;
}
