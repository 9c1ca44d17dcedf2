// Lead each search result to the definition of the words, and list it first.
// In a page that does not define them, landing.js finds where they occur.
(() => {
  const DEFINES = 200; // above any score of Sphinx's own
  const terms = JSON.parse(document.getElementById("defined-terms").textContent);
  const stemmer = new Stemmer();
  const wordsOf = (text) =>
    splitQuery(text.toLowerCase()).filter((word) => !stopwords.includes(word));

  // What a word and its other forms begin with: "penalt" for "penalty".
  function root(word) {
    let stem = stemmer.stemWord(word);
    while (!word.startsWith(stem)) stem = stem.slice(0, -1);
    return stem;
  }

  // A result is [page, title, anchor, description, score].
  Scorer.score = (result) => {
    const asked = wordsOf(new URLSearchParams(location.search).get("q"));
    const roots = asked.map(root);
    // The very words come first, and then the shortest term.
    const distance = (term) => (`${wordsOf(term)}` === `${asked}` ? 0 : term.length);
    const isAsked = (term) =>
      roots.every((root) => wordsOf(term).some((word) => word.startsWith(root)));
    if (result[2] || !roots.length) return result[4];
    const defined = terms[result[0]] ?? {};
    const [term] = Object.keys(defined).filter(isAsked).sort((a, b) => distance(a) - distance(b));
    result[2] = `#${term ? defined[term] : ["find", ...roots].join("-")}`;
    return term ? DEFINES - distance(term) : result[4];
  };

  // Quote the passage that the result leads to.
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html").querySelector("[role=main]");
    page.querySelectorAll(".headerlink, script, style").forEach((node) => node.remove());
    const target = findTarget(page, anchor) ?? page;
    const entry = target.matches("dt") ? ` ${target.nextElementSibling.textContent}` : "";
    return (target.closest("p") ?? target).textContent + entry || page.textContent;
  };
})();
