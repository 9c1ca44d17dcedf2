
// The review: list the items a page at a time, and take the curator's answers.
// Users' text only ever reaches the page as textContent.
const PAGE = 50;
const LIKELY = 1;
const ASKED = 2;
const MOST_UNDO = 200;
const byId = (id) => document.getElementById(id);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const plain = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

for (const item of items) {
  item.suggestions = item.suggestions.map(([tag, score, marks]) => (
    { cell: cellOf(item.row, tag), score, marks }
  ));
}

// An answer to a tag that was not suggested is listed too, without a score.
function listAnswer(cell) {
  const { suggestions } = itemOf(cell);
  if (!suggestions.some((s) => s.cell === cell)) suggestions.push({ cell, score: null, marks: 0 });
}

// What is listed

const VIEWS = {
  asked: (s) => s.marks & ASKED,
  all: () => true,
  likely: (s) => s.marks & LIKELY,
  untagged: () => true,
  undecided: (s) => s.score !== null && !decisionOf(s.cell),
  accepted: (s) => decisionOf(s.cell) > 0,
  rejected: (s) => decisionOf(s.cell) < 0,
  unsaved: (s) => isUnsaved(s.cell),
};
let listed = []; // pairs of an item and its suggestions
let page = 0;

function holds(item, word) {
  item.words ??= plain(
    [item.id, item.title, item.text, ...item.details, ...item.has.map((k) => data.tags[k])].join(" "),
  );
  return item.words.includes(word);
}

function filter() {
  const show = byId("show").value;
  const tag = byId("tag").value;
  const search = byId("search").value.trim();
  const words = plain(search).split(/\s+/).filter(Boolean);
  const isShown = (s) => VIEWS[show](s) && (!tag || tagOf(s.cell) === +tag);
  const listsItems = !tag && (show === "all" || show === "untagged");
  const matches = items.filter((item) => words.every((word) => holds(item, word)));
  // An item comes first if its id is typed, since many others may hold a "7".
  const rank = ([item, [best]]) => (item.id === search ? 1e9 : best?.score ?? -1e9);
  listed = matches
    .filter((item) => show !== "untagged" || !item.has.length)
    .map((item) => [item, item.suggestions.filter(isShown)])
    .filter(([, suggestions]) => listsItems || suggestions.length)
    .sort((a, b) => rank(b) - rank(a));
  byId("widen").hidden = !words.length || listed.length === matches.length;
  byId("widen").textContent = `Show all that match (${matches.length.toLocaleString("en")})`;
  showPage(0);
}

const onPage = () => listed.slice(page * PAGE, (page + 1) * PAGE);
const lastPage = () => Math.max(Math.ceil(listed.length / PAGE) - 1, 0);
const cellsOf = (pairs) => pairs.flatMap(([, suggestions]) => suggestions.map((s) => s.cell));
const undecided = (pairs) => cellsOf(pairs).filter((cell) => !decisionOf(cell));
const rows = () => [...document.querySelectorAll(".suggestion")];
const rowOf = (cell) => rows().find((row) => row.cell === cell);

// Drawing

function element(name, className, text) {
  const node = Object.assign(document.createElement(name), { className });
  if (text !== undefined) Object.assign(node, { textContent: text, dir: "auto" });
  return node;
}

function suggestionRow({ cell, score, marks }) {
  const row = Object.assign(element("li", "suggestion"), { tabIndex: -1, cell });
  const name = data.tags[tagOf(cell)];
  row.append(
    element("span", marks & LIKELY ? "likely" : "possible", name),
    element("small", "state", "unsaved"),
    element("small", "score", score?.toFixed(2) ?? ""),
  );
  for (const [word, decision] of [["Accept", 1], ["Reject", -1], ["Clear", 0]]) {
    const button = element("button", word.toLowerCase(), decision ? word : "×");
    button.setAttribute("aria-label", `${word} ${name}`);
    button.addEventListener("click", () => {
      answer([cell], decision);
      if (!decision) row.focus();
    });
    row.append(button);
  }
  return row;
}

function tagAdder(item, suggestions, list) {
  const form = element("form", "add");
  const box = Object.assign(element("input", ""), { placeholder: "Add a tag", autocomplete: "off" });
  box.setAttribute("aria-label", `Add a tag to ${item.id}`);
  box.addEventListener("focus", () => box.setAttribute("list", "known"));
  box.addEventListener("input", () => box.setCustomValidity(""));
  form.append(box, element("button", "", "Add"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!box.value.trim()) return;
    const tag = findTag(box.value);
    if (tag === undefined || item.has.includes(tag)) {
      box.setCustomValidity(tag === undefined ? "Choose one of the file's tags." : "The item has this tag.");
      box.reportValidity();
      return;
    }
    const cell = cellOf(item.row, tag);
    listAnswer(cell);
    if (!rowOf(cell)) {
      suggestions.push(item.suggestions.find((s) => s.cell === cell));
      list.append(suggestionRow(suggestions.at(-1)));
    }
    box.value = "";
    answer([cell], 1);
    rowOf(cell).focus();
  });
  return form;
}

function itemCard([item, suggestions]) {
  const about = element("div", "about");
  const heading = element("h3", "");
  heading.append(element("bdi", "id", item.id), " ", element("bdi", "", item.title));
  const details = item.details.flatMap((cell, j) => (cell ? [`${data.details[j]}: ${cell}`] : []));
  const has = element("p", "has");
  has.append(...item.has.map((k) => element("span", "present", data.tags[k])));
  if (!item.has.length) has.append(element("span", "aside", "no tags"));
  about.append(heading, element("p", "text", item.text), element("p", "aside", details.join(" · ")), has);
  const list = element("ul", "suggestions");
  list.append(...suggestions.map(suggestionRow));
  const controls = element("div", "");
  controls.append(list, tagAdder(item, suggestions, list));
  const card = element("li", "item");
  card.append(about, controls);
  return card;
}

function showPage(number) {
  page = number;
  byId("items").replaceChildren(...onPage().map(itemCard));
  byId("page").textContent = `Page ${page + 1} of ${lastPage() + 1}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === lastPage();
  paint();
}

// Show the answers. The list stays as it is, so that nothing moves under the hand.
function paint() {
  for (const row of rows()) {
    const decision = decisionOf(row.cell);
    row.querySelector(".accept").setAttribute("aria-pressed", decision > 0);
    row.querySelector(".reject").setAttribute("aria-pressed", decision < 0);
    row.querySelector(".clear").disabled = !decision;
    row.classList.toggle("unsaved", isUnsaved(row.cell));
  }
  const shown = listed.reduce((sum, [, suggestions]) => sum + suggestions.length, 0);
  byId("count").textContent = `${counted(shown, "suggestion")} for ${counted(listed.length, "item")}.`;

  const hasTag = Boolean(byId("tag").value);
  byId("bulk").hidden = !hasTag;
  byId("bulk-page").hidden = !hasTag || !lastPage();
  for (const [scope, pairs] of hasTag ? [["all", listed], ["page", onPage()]] : []) {
    const open = undecided(pairs).length;
    const which = scope === "page" ? `these ${open}` : `${open < shown ? "the other" : "all"} ${open}`;
    for (const word of ["Accept", "Reject"]) {
      const button = byId(`${word.toLowerCase()}-${scope}`);
      Object.assign(button, { textContent: open ? `${word} ${which}` : `${word} all`, disabled: !open });
    }
  }

  const cells = [...answeredCells()];
  const total = (test) => cells.filter(test).length.toLocaleString("en");
  const isDue = cells.some(isUnsaved);
  byId("status").replaceChildren(
    `${total((cell) => decisionOf(cell) > 0)} accepted, ${total((cell) => decisionOf(cell) < 0)} rejected. `,
    element("strong", "", isDue ? `${total(isUnsaved)} unsaved. ` : ""),
    answers.isKept ? "" : "This browser does not keep your work: save it before you leave.",
  );
  byId("save").classList.toggle("due", isDue);
  byId("undo").disabled = !actions.length;
}

function showNotices() {
  const { overruled, overruling, setAside } = answers;
  const notices = [
    [overruled, `The file of decisions is later, and replaces ${counted(overruled, "answer")} given in this browser.`],
    [overruling, `This browser is later, and replaces ${counted(overruling, "answer")} in the file of decisions.`],
    [setAside, `Set aside ${counted(setAside, "answer")} given in this browser, whose item or tag is gone or has changed.`],
  ];
  byId("notices").append(...notices.filter(([n]) => n).map(([, text]) => element("p", "", text)));
}

// Answering

let actions = []; // each a decision, and the cells with the decisions that they had

function answer(cells, decision) {
  const changed = cells.filter((cell) => decisionOf(cell) !== decision);
  if (changed.length) {
    actions = [...actions.slice(-MOST_UNDO), [decision, changed.map((cell) => [cell, decisionOf(cell)])]];
    decide(changed.map((cell) => [cell, decision]));
  }
  paint();
}

function undo() {
  if (!actions.length) return;
  const [decision, before] = actions.pop();
  // What another tab or a file has changed since then stays.
  decide(before.filter(([cell]) => decisionOf(cell) === decision));
  paint();
  goTo(before[0][0]);
}

function save() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([decisionsFile()], { type: "text/csv" }));
  link.download = `${data.name}-decisions.csv`;
  link.click();
  paint();
}

// Moving

function goTo(cell) {
  const place = listed.findIndex(([, suggestions]) => suggestions.some((s) => s.cell === cell));
  if (place < 0) return;
  if (Math.floor(place / PAGE) !== page) showPage(Math.floor(place / PAGE));
  rowOf(cell).focus();
}

// Go to the next or the previous suggestion, or else to the first in sight.
function move(from, step) {
  if (from) {
    const cells = cellsOf(listed);
    goTo(cells[cells.indexOf(from.cell) + step]);
  } else {
    const top = Math.max(byId("filters").getBoundingClientRect().bottom, 40);
    (rows().find((row) => row.getBoundingClientRect().top >= top) ?? rows().at(-1))?.focus();
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") event.target.closest(".item")?.querySelector(".suggestion")?.focus();
  if (event.target.matches("input, select")) return;
  const row = event.target.closest(".suggestion");
  const key = event.key.toLowerCase();
  if (key === "/") {
    byId("search").focus();
  } else if (key === "j" || key === "k") {
    move(row, key === "j" ? 1 : -1);
  } else if (key === "y" || key === "n") {
    // With nothing chosen, the key only shows which suggestion it would answer.
    if (row) answer([row.cell], key === "y" ? 1 : -1);
    move(row, 1);
  } else if (key === "c" && row) {
    answer([row.cell], 0);
  } else if (key === "a" && row) {
    row.closest(".item").querySelector("input").focus();
  } else if (key === "u") {
    undo();
  } else {
    return;
  }
  event.preventDefault();
}

const showResults = () => byId("results").scrollIntoView();

function refilter() {
  filter();
  showResults();
}

// Among the questions alone, a search would seem to find nothing.
function narrow() {
  if (byId("show").value === "asked") byId("show").value = "all";
  refilter();
}

function turnPage(step) {
  showPage(page + step);
  showResults();
}

function listTags() {
  const counts = new Map();
  for (const { cell } of items.flatMap((item) => item.suggestions)) {
    counts.set(tagOf(cell), (counts.get(tagOf(cell)) ?? 0) + 1);
  }
  const { compare } = new Intl.Collator();
  for (const k of [...data.tags.keys()].sort((a, b) => compare(data.tags[a], data.tags[b]))) {
    if (counts.has(k)) byId("tag").append(new Option(`${data.tags[k]} (${counts.get(k)})`, k));
    byId("known").append(new Option("", data.tags[k]));
  }
}

// The filters, the place and what can be undone outlive a reload.

const VIEW_STORE = `mlnotes-view:${location.pathname}`;

function storeView() {
  const card = [...byId("items").children].findIndex((each) => each.getBoundingClientRect().bottom > 0);
  const chosen = document.activeElement.closest(".suggestion");
  const top = chosen?.getBoundingClientRect().top;
  const view = {
    name: data.name,
    digest: data.digest,
    show: byId("show").value,
    tag: data.tags[byId("tag").value],
    search: byId("search").value,
    page,
    scroll: scrollY,
    item: onPage()[card]?.[0].row,
    offset: byId("items").children[card]?.getBoundingClientRect().top,
    cell: chosen?.cell,
    isInSight: top >= 0 && top < innerHeight,
    actions,
  };
  try {
    sessionStorage.setItem(VIEW_STORE, JSON.stringify(view));
  } catch {
    // The answers are safe without it.
  }
}

function restoreView() {
  let view = null;
  try {
    view = JSON.parse(sessionStorage.getItem(VIEW_STORE));
  } catch {
    // It opens at the start.
  }
  if (view?.name !== data.name) return filter();
  for (const [id, value] of [["show", view.show], ["tag", findTag(view.tag ?? "")]]) {
    byId(id).value = value;
    if (byId(id).selectedIndex < 0) byId(id).selectedIndex = 0;
  }
  byId("search").value = view.search;
  const isSameList = view.digest === data.digest;
  if (isSameList) ({ actions } = view);
  filter();
  if (!isSameList) return;
  // Answered items may have left the list, so look for the one that was at the top.
  const place = listed.findIndex(([item]) => item.row === view.item);
  showPage(place < 0 ? 0 : Math.floor(place / PAGE));
  rowOf(view.cell)?.focus({ preventScroll: true });
  // What the page has to tell comes before the place.
  if (answers.overruled || answers.setAside) return;
  if (place < 0) return view.item === undefined ? scrollTo(0, view.scroll) : showResults();
  scrollBy(0, byId("items").children[place % PAGE].getBoundingClientRect().top - view.offset);
  // Answered rows above it may have left too, and drawn it under the bars.
  if (view.isInSight) rowOf(view.cell)?.scrollIntoView({ block: "nearest" });
}

const on = (id, type, handler) => byId(id).addEventListener(type, handler);
on("filters", "submit", (event) => {
  event.preventDefault();
  byId("items").querySelector(".suggestion, input")?.focus();
});
on("search", "input", narrow);
on("tag", "change", narrow);
on("show", "change", refilter);
on("widen", "click", () => {
  [byId("show").value, byId("tag").value] = ["all", ""];
  refilter();
});
for (const [word, decision] of [["accept", 1], ["reject", -1]]) {
  on(`${word}-all`, "click", () => answer(undecided(listed), decision));
  on(`${word}-page`, "click", () => answer(undecided(onPage()), decision));
}
on("undo", "click", undo);
on("save", "click", save);
on("previous", "click", () => turnPage(-1));
on("next", "click", () => turnPage(1));
document.addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", storeView);
addEventListener("pagehide", storeView);
addEventListener("storage", ({ key }) => {
  if (!answers.isKept || !key?.startsWith(STORES)) return;
  loadAnswers();
  answeredCells().forEach(listAnswer);
  paint();
});
addEventListener("beforeunload", (event) => {
  if (!answers.isKept && [...made.keys()].some(isUnsaved)) event.preventDefault();
});
history.scrollRestoration = "manual";
loadAnswers();
[...answeredCells()].filter(decisionOf).forEach(listAnswer);
showNotices();
listTags();
restoreView();
