"use strict";
// The address is the only state: #cause=…&day=… filters the list, and #block-ID opens a block.
// So links, reloads and Back all leave the controls and the list in agreement.
(() => {
  const byId = (id) => document.getElementById(id);

  for (const button of document.querySelectorAll("button.copy")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      const change = button.previousElementSibling;
      getSelection().selectAllChildren(change);
      button.textContent = await navigator.clipboard?.writeText(change.textContent).then(() => "Copied", () => null) ?? "Selected";
    });
  }

  const list = byId("rows"), form = byId("filters"), more = byId("more");
  if (!list) return;

  // Only a page of rows is laid out at a time, so thousands stay quick. Print has them all.
  const pageSize = 50;
  const byCost = Array.from(list.children);
  const byAge = byCost.toSorted((a, b) => a.dataset.age - b.dataset.age);
  const texts = new Map();
  let rows = byCost, matches = [], limit = pageSize;

  function textOf(row) {
    if (!texts.has(row)) texts.set(row, Array.from(row.firstElementChild.children, (part) => part.textContent).join(" ").toLowerCase());
    return texts.get(row);
  }

  function fits(row, { q, cause, day, ending, failing }) {
    return (!cause.value || row.dataset.cause === cause.value) &&
      (!day.value || row.dataset.days.includes(day.value)) &&
      (!ending.value || row.dataset.ending === ending.value) &&
      (!failing.checked || row.classList.contains("fail")) &&
      q.value.toLowerCase().split(/\s+/).every((word) => !word || textOf(row).includes(word));
  }

  function show() {
    const controls = Object.fromEntries(Array.from(form.elements, (control) => [control.name, control]));
    const order = controls.order.value ? byAge : byCost;
    if (order !== rows) for (const row of rows = order) list.append(row);
    matches = [];
    for (const row of rows) {
      row.hidden = !fits(row, controls);
      if (!row.hidden) row.classList.toggle("later", matches.push(row) > limit);
    }
    const count = (some) => some.reduce((sum, row) => sum + Number(row.dataset.blocks), 0);
    const all = count(rows);
    byId("count").value = `${count(matches).toLocaleString("en")} of ${all.toLocaleString("en")} block${all === 1 ? "" : "s"}`;
    more.hidden = matches.length <= limit;
  }

  function unfold(row) {
    const story = row.querySelector("noscript");
    if (story) story.outerHTML = story.textContent;
  }

  function followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    for (const control of form.elements) {
      if (control.type === "checkbox") control.checked = wanted.has(control.name);
      else if (control.name) control.value = wanted.get(control.name) ?? "";
    }
    limit = pageSize;
    show();
    const id = location.hash.match(/^#block-(\w+)$/)?.[1];
    const row = id && rows.find((row) => row.firstElementChild.lastElementChild.textContent.includes(id + " "));
    if (row) {
      unfold(row);
      row.classList.remove("later");
      row.open = true;
      byId("block-" + id)?.scrollIntoView({ block: row.id === "block-" + id ? "start" : "center" });
      row.firstElementChild.focus({ preventScroll: true });
    } else if (location.hash.includes("=")) {
      byId("episodes").scrollIntoView();
    }
  }

  list.addEventListener("toggle", (event) => unfold(event.target), { capture: true });
  form.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    history.replaceState(null, "", "#" + new URLSearchParams(Array.from(new FormData(form)).filter(([, value]) => value)));
    limit = pageSize;
    show();
  });
  more.addEventListener("click", () => {
    const firstNew = matches[limit];
    limit += 4 * pageSize;
    show();
    firstNew.firstElementChild.focus();
  });
  addEventListener("hashchange", followAddress);
  addEventListener("pageshow", followAddress);
  followAddress();
})();
