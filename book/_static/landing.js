// The element that an address's anchor means. Search results also use
// "#find-some-words": the first passage with most of these words.
function findTarget(page, hash) {
  const name = decodeURIComponent(hash.slice(1));
  const target = name ? page.querySelector(`#${CSS.escape(name)}`) : null;
  if (target || !name.startsWith("find-")) return target;
  const words = name.split("-").slice(1);
  let [best, most] = [null, 0];
  // Prose before code, and whole words before parts of them.
  for (const passage of page.querySelectorAll("h1, h2, h3, p, dt, td, th, pre")) {
    const text = passage.textContent.toLowerCase();
    const starts = text.split(/[^\p{L}\p{N}_]+/u);
    const found = words.filter((word) => text.includes(word)).length;
    const whole = words.every((word) => starts.some((start) => start.startsWith(word)));
    const score = found && found + whole / 2 + !passage.matches("pre") / 4;
    if (score > most) [best, most] = [passage, score];
  }
  return best;
}

// Show the target, even if it is folded or the formulas above it have moved it.
(() => {
  const isPassage = () => /^#(term|find)-/.test(location.hash);

  function land() {
    document.querySelector(".landed")?.classList.remove("landed");
    const target = findTarget(document.querySelector("article") ?? document, location.hash);
    if (!target) return;
    target.closest(".toggle-hidden")?.querySelector(".admonition-title").click();
    target.closest("details")?.setAttribute("open", "");
    if (isPassage()) target.classList.add("landed");
    target.scrollIntoView({ behavior: "instant" });
  }

  // After a reload, Back or a scroll of the reader's, the place is the reader's.
  let keepPlace = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  for (const action of ["wheel", "touchmove", "keydown", "pointerdown"]) {
    addEventListener(action, () => (keepPlace = true), { once: true, passive: true });
  }
  addEventListener("hashchange", () => isPassage() && land());
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    if (!keepPlace) land();
  });
})();
