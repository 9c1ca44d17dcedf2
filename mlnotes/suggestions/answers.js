// The answers: those that the command was given, and those made in this browser.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const items = data.items.map(([id, title, text, has, suggestions, key, details], row) => ({
  row, id, title, text, has, suggestions, key, details,
}));

// A cell is one tag of one item. Its decision is 1 for accepted, -1 for rejected, or 0.
const cellOf = (row, tag) => row * data.tags.length + tag;
const itemOf = (cell) => items[Math.floor(cell / data.tags.length)];
const tagOf = (cell) => cell % data.tags.length;
const fold = (text) => text.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
const tagsByName = new Map(data.tags.map((name, k) => [fold(name), k]));
data.tags.forEach((name, k) => tagsByName.set(name, k));
const findTag = (name) => tagsByName.get(name) ?? tagsByName.get(fold(name));

// The parts of a key. keys.py makes them, and explains the rules of `follow`.
const [ID, EXACT, CONTENT, FIRST, SECOND, PLACE, TAGS] = [1, 2, 3, 4, 5, 6, 7];
const partsOf = (key) => key.split("-");
const tagBits = (key) => parseInt(key.slice(-8), 16);
const rowsByPart = [];

function rowsWith(part) {
  if (!rowsByPart[part]) {
    const sources = part === FIRST || part === SECOND ? [FIRST, SECOND] : [part];
    rowsByPart[part] = new Map();
    for (const { key, row } of items) {
      const parts = partsOf(key);
      for (const source of sources) if (parts[source]) rowsByPart[part].set(parts[source], row);
    }
  }
  return rowsByPart[part];
}

// Find the rows of the items that had these keys in another report.
function follow(keys) {
  const by = (part) => keys
    .map((key) => [key, rowsWith(part).get(partsOf(key)[part])])
    .filter(([, row]) => row !== undefined);
  const votes = (key) => data.hasContent || tagBits(key);
  const most = (found) => {
    const count = [...new Map(found).keys()].filter(votes).length;
    return count > 0 && 2 * count >= keys.filter(votes).length;
  };
  const ifMost = (found) => (most(found) ? found : []);
  const keptTags = ([key, row]) => !(tagBits(key) & ~tagBits(items[row].key));
  const [placed, exact, alike] = [PLACE, EXACT, CONTENT].map(by);
  const isInPlace = placed.length === keys.length && placed.every(keptTags) && most(placed);
  if (exact.length === keys.length) return { rows: new Map(exact), isSameCollection: true };
  let found = [
    ...(data.isDistinctive && most(alike) ? alike : alike.filter(keptTags)),
    ...(isInPlace ? placed : exact),
  ];
  if (!most(found)) {
    found = [...ifMost(by(SECOND)), ...ifMost(by(FIRST)), ...(data.isDistinctive ? found : [])];
  }
  if (data.hasOwnIds) found = [...found, ...ifMost(by(ID))];
  return { rows: new Map(found), isSameCollection: most(found) };
}

// Each state of a collection has a store. It lists items by key, each with its answers,
// and some more items, so that a few answers do not match another collection by chance.
const STORES = "mlnotes-answers:";
const OWN_STORE = STORES + data.digest;
const SAMPLE = 30;
const given = new Map(data.given.map(([row, tag, decision, time]) => [cellOf(row, tag), { decision, time }]));
// By cell: the decision, its time, the decision that a file last held, and that save's stamp.
let made = new Map();
let lastWritten = null;
const answers = { isKept: true, overruled: 0, overruling: 0, setAside: 0 };

const decisionOf = (cell) => (made.get(cell) ?? given.get(cell))?.decision ?? 0;
const isUnsaved = (cell) => made.has(cell) && made.get(cell).decision !== made.get(cell).saved;
const answeredCells = () => new Set([...given.keys(), ...made.keys()]);

function readStores() {
  return Object.keys(localStorage)
    .filter((name) => name.startsWith(STORES))
    .map((name) => ({ name, ...JSON.parse(localStorage.getItem(name)) }))
    .sort((a, b) => a.written - b.written);
}

// Reports of 0.2.0 kept a decision for each id and tag.
function formerAnswers() {
  const entries = JSON.parse(localStorage.getItem(data.formerStore ?? "") ?? "[]");
  const rows = new Map(entries.length ? items.map(({ id, row }) => [id, row]) : []);
  return entries.flatMap(([key, decision]) => {
    const [id, tag] = JSON.parse(key);
    const cell = cellOf(rows.get(id), findTag(tag));
    return Number.isNaN(cell) ? [] : [[cell, { decision, time: 0, saved: 0, stamp: "" }]];
  });
}

function loadAnswers() {
  let stores;
  try {
    stores = readStores();
    lastWritten = localStorage.getItem(OWN_STORE);
    made = new Map(formerAnswers());
  } catch {
    answers.isKept = false;
    return;
  }
  const aside = new Map();
  for (const store of stores) {
    const keys = store.items.map(([key]) => key);
    const { rows, isSameCollection } = follow(keys);
    for (const [key, ...entries] of store.items) {
      for (const [tag, decision, time, saved, stamp] of entries) {
        const cell = cellOf(rows.get(key), findTag(tag));
        if (Number.isNaN(cell)) {
          // The command has counted those of a file that it was given.
          if (isSameCollection) aside.set(key + tag, decision && !data.saves.includes(stamp));
        } else if (time >= (made.get(cell)?.time ?? 0)) {
          made.set(cell, { decision, time, saved, stamp });
        }
      }
    }
  }
  answers.setAside = [...aside.values()].filter(Boolean).length;
  mergeGiven();
}

// Where the files and the browser differ, the later answer wins.
function mergeGiven() {
  answers.overruled = answers.overruling = 0;
  for (const [cell, entry] of made) {
    const comesFromSave = data.saves.includes(entry.stamp);
    // If a file of the same save lacks it, it was deleted there.
    const file = given.get(cell) ?? (comesFromSave ? { decision: 0, time: 0 } : null);
    if (!file) continue;
    if (file.decision !== entry.decision) {
      const isFileLater = isUnsaved(cell)
        ? file.decision !== entry.saved && file.time > entry.time
        : comesFromSave || file.time > entry.time;
      if (!isFileLater) {
        if (given.has(cell)) answers.overruling++;
        continue;
      }
      answers.overruled++;
      entry.decision = file.decision;
    }
    entry.saved = file.decision;
  }
}

function storeAnswers() {
  const tagged = items.filter((item) => data.hasContent || item.has.length);
  const step = Math.ceil(tagged.length / SAMPLE);
  const lines = new Map(tagged.filter((_, k) => k % step === 0).map((item) => [item, [item.key]]));
  for (const [cell, { decision, time, saved, stamp }] of made) {
    const item = itemOf(cell);
    if (!lines.has(item)) lines.set(item, [item.key]);
    lines.get(item).push([data.tags[tagOf(cell)], decision, time, saved, stamp]);
  }
  const text = JSON.stringify({ written: Date.now(), items: [...lines.values()] });
  try {
    makingRoom(() => localStorage.setItem(OWN_STORE, text));
    [lastWritten, answers.isKept] = [text, true];
  } catch {
    answers.isKept = false;
  }
}

// If the browser is full, drop the oldest stores whose answers are all in files.
function makingRoom(write) {
  try {
    write();
  } catch (error) {
    const isSaved = ([, ...entries]) => entries.every(([, decision, , saved]) => decision === saved);
    const spare = readStores().find((store) => store.name !== OWN_STORE && store.items.every(isSaved));
    if (!spare) throw error;
    localStorage.removeItem(spare.name);
    makingRoom(write);
  }
}

// Another tab may have answered since.
function catchUp() {
  if (answers.isKept && localStorage.getItem(OWN_STORE) !== lastWritten) loadAnswers();
}

// Take pairs of a cell and its new decision.
function decide(changes) {
  catchUp();
  for (const [cell, decision] of changes) {
    const { saved = decisionOf(cell), stamp = "" } = made.get(cell) ?? {};
    made.set(cell, { decision, time: Date.now(), saved, stamp });
  }
  storeAnswers();
}

// Return the file of all the decisions, and mark them as saved.
function decisionsFile() {
  catchUp();
  // It starts with a letter, so that a spreadsheet leaves it as it is.
  const stamp = `s${Date.now().toString(36)}`;
  // The apostrophe keeps a spreadsheet from running the text as a formula.
  const quoted = (text) =>
    `"${text.replace(/^(?=\s*[=+\-@\t\r＝＋－＠])/, "'").replaceAll('"', '""')}"`;
  const lines = [...answeredCells()].filter(decisionOf).map((cell) => [
    quoted(itemOf(cell).id),
    quoted(data.tags[tagOf(cell)]),
    decisionOf(cell) > 0 ? "accept" : "reject",
    itemOf(cell).key,
    stamp,
  ].join(","));
  for (const entry of made.values()) Object.assign(entry, { saved: entry.decision, stamp });
  storeAnswers();
  return `\ufeff${["item,tag,decision,key,saved", ...lines].join("\r\n")}\r\n`;
}
