// Jupyter's TeX, without links, styles or further downloads.
window.MathJax = {
  loader: { load: ["ui/safe"] },
  tex: {
    inlineMath: [["$", "$"], ["\\(", "\\)"]],
    packages: { "[-]": ["action", "autoload", "html", "noerrors", "require"] },
  },
  options: {
    enableMenu: false,
    safeOptions: {
      allow: { URLs: "none", classes: "none", cssIDs: "none", styles: "none" },
    },
  },
  startup: {
    // A parser for each answer, so that one student's macros reach no other.
    async pageReady() {
      const { startup } = MathJax;
      for (const element of document.querySelectorAll(".maths")) {
        startup.input = startup.getInputJax();
        startup.document = startup.getDocument();
        await MathJax.typesetPromise([element]).catch(console.error);
      }
    },
  },
};

// A box's defaultValue is what the server last had.
const forms = [...document.forms];
const boxes = (form) => [form.points, form.comment];
const isUnsaved = (box) => box.value !== box.defaultValue;
const refusals = new Map(); // by box: why, and what another tab has saved
let saving = Promise.resolve();

function show() {
  for (const form of forms) {
    const refused = boxes(form).flatMap((box) => refusals.get(box) ?? []);
    const output = form.querySelector("output");
    output.textContent = refused.length
      ? `Not saved. ${refused.map(({ why }) => why).join(" ")}`
      : isUnsaved(form.points)
        ? "Enter saves these points."
        : isUnsaved(form.comment)
          ? "Saving…"
          : output.dataset.status;
    for (const box of boxes(form)) box.ariaInvalid = refusals.has(box);
    form.overwrite.hidden = !refused.some((refusal) => "theirs" in refusal);
    form.classList.toggle("failed", refused.length > 0);
    const done = form.points.value !== "" && !form.querySelector(".stale");
    const settled = !refused.length && !isUnsaved(form.points);
    form.classList.toggle("marked", done && settled);
  }
  const count = (kind) => document.querySelectorAll(`form.${kind}`).length;
  document.getElementById("progress").textContent =
    `${count("marked")} of ${forms.length} marked`;
  document.getElementById("failures").textContent = count("failed")
    ? `${count("failed")} not saved`
    : "";
}

async function send(box, value) {
  const { form, name: field, defaultValue: before } = box;
  const { student, question, digest } = form.dataset;
  const sent = { student, question, digest, field, before, value };
  const reply = await fetch("save", {
    method: "POST",
    body: JSON.stringify(sent),
  })
    .then((response) => response.json())
    .catch(() => ({ why: "Is make mark still running?" }));
  if (reply.why) return refusals.set(box, reply);
  refusals.delete(box);
  for (const each of boxes(form)) {
    if (each !== box && isUnsaved(each)) continue;
    const typedOn = each === box && box.value !== value;
    const shown = typedOn ? box.value : reply[each.name];
    each.defaultValue = reply[each.name];
    if (each.value !== shown) each.value = shown;
  }
  if (field === "points") form.querySelector(".stale")?.remove();
  form.querySelector("output").dataset.status = reply.status;
}

// False if the points are no mark. That is known before the next key is hit.
function save(box, evenIfUnchanged = false) {
  const { value, form } = box;
  const { most } = form.dataset;
  const tooMany = Number(value.replace(",", ".")) > Number(most);
  const valid = box === form.comment || (box.validity.valid && !tooMany);
  saving = saving
    .then(() => {
      if (!valid) {
        const kept = box.defaultValue && ` The mark stays ${box.defaultValue}.`;
        refusals.set(box, { why: `Give from 0 to ${most} points.${kept}` });
      } else if (evenIfUnchanged || value !== box.defaultValue)
        return send(box, value);
      else refusals.delete(box);
    })
    .then(show);
  return valid;
}

for (const form of forms) {
  let timer;
  form.addEventListener("input", ({ target }) => {
    show();
    if (target !== form.comment) return;
    clearTimeout(timer);
    timer = setTimeout(save, 600, target);
  });
  for (const box of boxes(form))
    box.addEventListener("blur", () => {
      // A look at another window leaves the box active, and enters nothing.
      if (document.activeElement !== box) save(box);
    });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!save(form.points, !!form.querySelector(".stale"))) return;
    const next = forms.slice(forms.indexOf(form) + 1).find((f) => !f.hidden);
    next?.points.focus({ preventScroll: true });
    next?.points.select();
    next?.scrollIntoView({ block: "nearest" });
  });
  form.overwrite.addEventListener("click", () => {
    for (const box of boxes(form)) {
      const { value } = box;
      box.defaultValue = refusals.get(box)?.theirs ?? box.defaultValue;
      box.value = value;
      save(box);
    }
  });
}

// A cookie, since the port changes, and names must not show while this loads.
for (const option of document.querySelectorAll("header input"))
  option.addEventListener("change", ({ target: { id, checked } }) => {
    document.cookie = `mlnotes-${id}=on; path=/; max-age=${checked ? 3e7 : 0}`;
  });

// Not after each mark, so that an answer does not vanish under the marker.
const unmarked = document.getElementById("unmarked");
function filter() {
  for (const form of forms)
    form.hidden = unmarked.checked && form.classList.contains("marked");
}
unmarked.addEventListener("change", filter);

for (const link of document.querySelectorAll("nav a"))
  link.addEventListener("click", async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    await saving;
    location.assign(link.href);
  });
addEventListener("beforeunload", (event) => {
  if (forms.flatMap(boxes).some(isUnsaved)) event.preventDefault();
});
show();
filter();
