// Run in a loaded page by check_pages.py. Returns a list of faults.
() => {
  const faults = [];
  const all = (selector) => document.querySelectorAll(`article ${selector}`);
  const quote = (node) => node.textContent.trim().slice(0, 80);

  const errors = "mjx-merror, merror, mjx-mtext[style*=red]";
  for (const formula of all(".math")) {
    const error = formula.querySelector(errors);
    if (!formula.querySelector("mjx-container")) {
      faults.push(`formula not rendered: ${quote(formula)}`);
    } else if (error) {
      const cause = quote(error) || "unknown macro";
      faults.push(`bad LaTeX: ${cause} in ${quote(formula)}`);
    }
  }

  // Markup that the parser took for prose, as after a missing blank line.
  for (const paragraph of all("p")) {
    const prose = paragraph.cloneNode(true);
    prose.querySelectorAll("code, .math").forEach((node) => node.remove());
    if (/\$|:::|\\[a-z]{2,}|\{[a-z:]+\}/.test(prose.textContent)) {
      faults.push(`raw markup: ${quote(prose)}`);
    }
  }

  for (const image of all("img")) {
    // Sphinx fills in a missing text with the file's name.
    if (!image.alt.trim() || /\.(png|svg|jpe?g|gif)$/.test(image.alt)) {
      faults.push(`image without alternative text: ${image.src.slice(0, 80)}`);
    }
    if (!image.naturalWidth) {
      faults.push(`image not shown: ${image.alt.slice(0, 80)}`);
    }
  }

  for (const output of all(".output.stderr")) {
    if (/Warning/.test(output.textContent)) {
      faults.push(`a cell warns: ${quote(output)}`);
    }
  }
  for (const output of all(".output.traceback")) {
    faults.push(`a cell fails: ${quote(output)}`);
  }
  return faults;
}
