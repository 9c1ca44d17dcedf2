// Run by pdf.py in a page of the book. Replaces it by a cover, the contents
// and every page, from the first one on.
async (first) => {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const nameOf = (url) => url.pathname.split("/").at(-1).replace(".html", "");
  const idIn = (name, id) => `${name}--${id}`;

  const pages = [];
  for (let url = new URL(first, location); url; ) {
    const html = await (await fetch(url)).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    const part = page.querySelector(".bd-docs-nav ul.current")?.previousElementSibling;
    const next = page.querySelector("link[rel=next]")?.getAttribute("href");
    pages.push({ url, part: part?.textContent, article: page.querySelector("article") });
    url = next && new URL(next, url);
  }

  const contents = make("nav", { className: "pdf-contents" });
  contents.append(make("h1", { textContent: "Contents" }));
  const book = make("article", { className: "bd-article" });
  let lastPart;
  for (const { url, part, article } of pages) {
    const name = nameOf(url);
    // Plotting code, and controls that paper does not have.
    const unused = ".headerlink, .viewcode-link, details.hide, .toctree-wrapper, script, input";
    article.querySelectorAll(unused).forEach((node) => node.remove());
    article.querySelectorAll("[id]").forEach((node) => (node.id = idIn(name, node.id)));
    for (const link of article.querySelectorAll("a[href]")) {
      const target = new URL(link.getAttribute("href"), url);
      if (target.origin === url.origin) {
        link.href = `#${idIn(nameOf(target), decodeURIComponent(target.hash.slice(1)))}`;
      }
    }
    const chapter = make("div", { className: "pdf-chapter", id: idIn(name, "") });
    chapter.append(...article.childNodes);
    book.append(chapter);

    if (part && part !== lastPart) contents.append(make("p", { textContent: part }));
    lastPart = part;
    for (const heading of chapter.querySelectorAll("h1, h2:has(.section-number)")) {
      const target = heading.tagName === "H1" ? chapter : heading.parentElement;
      const link = make("a", { href: `#${target.id}`, className: heading.tagName });
      link.append(make("span", { textContent: heading.textContent }));
      link.append(make("span", { textContent: "000" }));
      contents.append(link);
    }
  }

  document.title = document.querySelector(".logo__title").textContent;
  const cover = make("header", { className: "pdf-cover" });
  cover.append(make("p", { textContent: document.title }));
  cover.append(make("p", { textContent: document.querySelector(".component-author").textContent }));
  book.prepend(cover, contents);
  const content = make("div", { className: "bd-content" });
  content.append(book);
  document.body.replaceChildren(content);

  // A link to a file that is not printed would give away the build's address.
  for (const link of book.querySelectorAll("a[href^='#']")) {
    if (!document.getElementById(link.getAttribute("href").slice(1))) {
      link.replaceWith(...link.childNodes);
    }
  }
  MathJax.typesetClear();
  await MathJax.typesetPromise([book]);
  await document.fonts.ready;
}
