// Sets up reveal.js, and runs before MathJax, which it configures too.
(() => {
  const menu = document.getElementById("menu");
  const LARGEST = 32, SMALLEST = 22; // the text's size, in pixels

  // A quotation, such as the answer to a question, waits for its own step.
  document.querySelectorAll("blockquote").forEach((q) => q.classList.add("fragment"));
  const ready = document.querySelector(".reveal") && Reveal.initialize({
    width: 1280, height: 720, margin: 0, maxScale: 10, minScale: 0.1,
    center: false, display: "flex", transition: "none", navigationMode: "linear",
    controls: false, overview: false, scrollActivationWidth: null,
    hash: true, hashOneBasedIndex: true, fragmentInURL: false,
    viewDistance: Infinity, mobileViewDistance: Infinity, // so that all can be measured
    keyboard: { 77: () => menu.togglePopover() }, // M
  });

  // Tables and code come from the chapters, so their size is not known ahead.
  function fit(body) {
    const spills = () =>
      body.scrollHeight > body.clientHeight + 1 ||
      body.scrollWidth > body.clientWidth + 1;
    for (let size = LARGEST; size >= SMALLEST; size--) {
      body.style.fontSize = `${size}px`;
      if (!spills()) break;
    }
  }

  // A full stop must not wrap to a line of its own after a formula.
  for (const formula of document.querySelectorAll("span.math")) {
    const after = formula.nextSibling;
    if (after?.nodeType === Node.TEXT_NODE && /^[.,:;?]/.test(after.data)) {
      after.splitText(1);
      formula.append(after);
    }
  }

  window.MathJax = {
    options: { enableMenu: false },
    chtml: { matchFontHeight: false, scale: 1.1 },
    startup: {
      async pageReady() {
        await ready;
        await MathJax.startup.defaultPageReady();
        document.body.getBoundingClientRect(); // starts loading the fonts
        await document.fonts.ready;
        document.querySelectorAll(".body").forEach(fit);
      },
    },
  };
  if (!ready) return;

  let closesMenu = false;
  addEventListener("pointerdown", () => {
    closesMenu = menu.matches(":popover-open");
  }, true);
  document.querySelector("article").addEventListener("click", (event) => {
    if (closesMenu || event.target.closest("a, label")) return;
    if (getSelection().isCollapsed) {
      (event.clientX < innerWidth / 4 ? Reveal.prev : Reveal.next)();
    }
  });
  menu.addEventListener("click", (event) => {
    if (event.target.closest("a")) menu.hidePopover();
  });

  for (const input of document.querySelectorAll("figure input")) {
    const frames = [...input.closest("figure").querySelectorAll("img")];
    const draw = () => {
      frames.forEach((frame, i) => (frame.hidden = i !== +input.value));
      input.nextElementSibling.value = frames[input.value].dataset.value;
    };
    input.value = frames.findIndex((frame) => !frame.hidden);
    input.addEventListener("input", draw);
    // After a drag, the arrow keys turn the slides again.
    input.addEventListener("pointerup", () => setTimeout(() => input.blur()));
    draw();
  }
})();
