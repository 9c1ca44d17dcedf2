// Downloads, and search excerpts in a book that was opened from a file.
// book/_ext/local_files.py writes the copies that this reads.
(() => {
  // The theme would show the notebook's JSON in a new tab.
  for (const link of document.querySelectorAll(".btn-download-notebook-button")) {
    link.download = "";
    link.removeAttribute("target");
  }
  if (location.protocol !== "file:") return;

  const root = new URL(document.documentElement.dataset.content_root, location).href;

  function read(address) {
    const name = new URL(address, location).href.slice(root.length);
    return new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = `${root}_local/${name}.js`;
      script.onerror = () => reject(new Error(`The book has no copy of ${name}.`));
      script.onload = () => {
        const bytes = Uint8Array.from(atob(script.dataset.base64), (c) => c.charCodeAt(0));
        resolve(new Blob([bytes], { type: "application/octet-stream" }));
        script.remove();
      };
      document.head.append(script);
    });
  }

  for (const link of document.querySelectorAll("a[download]")) {
    link.addEventListener("click", async (event) => {
      event.preventDefault();
      const saver = document.createElement("a");
      saver.href = URL.createObjectURL(await read(link.href));
      saver.download = decodeURIComponent(link.pathname.split("/").at(-1));
      saver.click();
    });
  }

  // Sphinx fetches each page that it finds, to quote from it.
  if (DOCUMENTATION_OPTIONS.pagename === "search") {
    window.fetch = async (address) => new Response(await read(address));
  }
})();
