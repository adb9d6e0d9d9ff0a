"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  if (!byId("blocks")) return;

  // Only a page of blocks is laid out at a time, so thousands stay quick.
  const pageSize = 50;
  const blocks = Array.from(byId("blocks").children);
  let texts;
  let limit = pageSize;

  function show() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const guard = byId("guard").value;
    const failing = byId("failing").checked;
    if (words.length) texts ??= blocks.map((block) => block.textContent.toLowerCase());
    let matches = 0;
    blocks.forEach((block, i) => {
      const fits = (!guard || block.dataset.guard === guard) &&
        (!failing || block.classList.contains("fail")) &&
        words.every((word) => texts[i].includes(word));
      block.hidden = !fits || ++matches > limit;
    });
    byId("count").value = `${matches.toLocaleString("en")} of ${blocks.length.toLocaleString("en")}`;
    byId("more").hidden = matches <= limit;
  }

  byId("filters").hidden = false;
  byId("filters").addEventListener("input", () => { limit = pageSize; show(); });
  byId("more").addEventListener("click", () => { limit += 4 * pageSize; show(); });
  show();

  const linked = byId(location.hash.slice(1));
  if (blocks.includes(linked)) {
    Object.assign(linked, { hidden: false, open: true }).scrollIntoView();
  }
})();
