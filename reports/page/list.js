
// The list of episodes and its chart. The address is their only state: #cause=…&day=… filters both, and
// #block-ID opens a block. So links, reloads and Back all leave the controls and the list in agreement.

// Only a page of rows is laid out at a time, so thousands stay quick.
const pageSize = 50;

const orders = {
  "": (a, b) => b.turns - a.turns || a.age - b.age,
  seconds: (a, b) => b.seconds - a.seconds,
  usd: (a, b) => b.usd - a.usd,
  latest: (a, b) => a.age - b.age,
};

// tellStory turns the text of a row's story into elements, the first time that it is needed.
function tellStory(details) {
  const story = details.querySelector("noscript");
  if (story) story.outerHTML = story.textContent;
}

function rowFits(row, { q, ending, failing }) {
  if (ending && row.ending !== ending) return false;
  if (failing && !row.details.classList.contains("fail")) return false;
  if (!q) return true;
  row.text ??= row.details.firstElementChild.textContent.toLowerCase();
  return q.toLowerCase().split(/\s+/).every((word) => row.text.includes(word));
}

const blockFits = (block, { cause, guard }) => (!cause || block.cause === cause) && (!guard || block.guard === guard);

// A period is one day, or reads "2026-05-11 to 2026-05-17".
function isWithin(day, period) {
  const [from, to = from] = period.split(" to ");
  return day >= from && day <= to;
}

function describeBlocks(blocks) {
  const retries = sum(blocks, (block) => block.retries);
  const reread = sum(blocks, (block) => block.reread);
  const figures = [count(blocks.length, "block"), count(retries, "retry", "retries")];
  if (reread) figures.push(count(reread, "token") + " re-read");
  return figures.join(", ");
}

class EpisodeList {
  form = byId("filters");
  figure = byId("block-chart");
  rows = Array.from(byId("rows").children, (details) => ({ details, ...JSON.parse(details.dataset.facts) }));
  blocks = this.rows.flatMap((row) => row.blocks.map((block) => ({ ...block, row, series: row.ending })));
  days = [...new Set(this.blocks.map((block) => block.day))].filter((day) => day !== "undated").sort();
  order = "";
  limit = pageSize;
  matches = [];

  constructor() {
    this.form.hidden = false;
    this.figure.hidden = !this.days.length;
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.form.addEventListener("input", () => {
      history.replaceState(null, "", this.addressWith({}));
      this.limit = pageSize;
      this.show();
    });
    this.figure.addEventListener("change", () => this.show());
    onNewWidth(() => this.drawChart());
    byId("rows").addEventListener("toggle", (event) => tellStory(event.target), { capture: true });
    byId("more").addEventListener("click", () => this.showMore());
    addEventListener("hashchange", () => this.followAddress());
    addEventListener("pageshow", () => this.followAddress());
    // A link to the address that the page already has causes no hashchange.
    addEventListener("click", (event) => {
      if (location.hash && event.target.closest("a")?.hash === location.hash) this.followAddress();
    });
    this.followAddress();
  }

  get filter() {
    return Object.fromEntries(new FormData(this.form));
  }

  addressWith(changes) {
    return "#" + new URLSearchParams(Object.entries({ ...this.filter, ...changes }).filter(([, value]) => value));
  }

  // blocksOfAnyDay returns the blocks that fit all of the filter but its day. They are what the chart shows.
  blocksOfAnyDay() {
    const filter = this.filter;
    return this.blocks.filter((block) => blockFits(block, filter) && rowFits(block.row, filter));
  }

  show() {
    const { day, order } = this.filter;
    if (order !== this.order && Object.hasOwn(orders, order)) {
      this.order = order;
      byId("rows").replaceChildren(); // Rows move far faster into an empty list than within a full one.
      for (const row of this.rows.sort(orders[order])) byId("rows").append(row.details);
    }
    const blocks = this.blocksOfAnyDay().filter((block) => !day || isWithin(block.day, day));
    const fitting = new Set(blocks.map((block) => block.row));
    this.matches = this.rows.filter((row) => fitting.has(row));
    for (const row of this.rows) row.details.hidden = !fitting.has(row);
    this.matches.forEach((row, i) => row.details.classList.toggle("later", i >= this.limit));
    byId("more").hidden = this.matches.length <= this.limit;
    this.tellStatus(blocks);
    this.drawChart();
  }

  tellStatus(blocks) {
    const episodes = this.matches.filter((row) => row.ending !== "none").length;
    const where = episodes ? `, in ${count(episodes, "episode")}` : "";
    byId("count").value = `${number(blocks.length)} of ${count(this.blocks.length, "block")}${where}`;

    const { order, failing, ...named } = this.filter;
    const parts = Object.entries(named).filter(([, value]) => value)
      .map(([name, value]) => `${this.form.elements[name].ariaLabel}: ${value}`);
    if (failing) parts.push("failing only");
    byId("filter-name").value = parts.join(" · ");
    byId("clear").hidden = !parts.length;
  }

  drawChart() {
    if (this.figure.hidden) return;
    const unit = this.figure.querySelector("select").value;
    const { true: undated = [], false: dated = [] } = Object.groupBy(this.blocksOfAnyDay(), (block) => block.day === "undated");
    const addressOf = (day) => this.addressWith({ day });
    drawChart(this.figure, {
      days: this.days,
      points: dated,
      amountOf: (block) => (unit === "blocks" ? 1 : block[unit]),
      axis: { step: () => 1, word: number },
      describe: describeBlocks,
      addressOf,
      chosen: this.filter.day,
    });
    if (undated.length) {
      const link = element("a", { href: addressOf("undated") }, count(undated.length, "block") + " with no date");
      this.figure.querySelector(".worst").append(" · not drawn: ", link);
    }
  }

  showMore() {
    const firstNew = this.matches[this.limit];
    this.limit += 4 * pageSize;
    this.show();
    firstNew.details.firstElementChild.focus();
  }

  followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    for (const control of this.form.elements) setControl(control, wanted.get(control.name));
    this.limit = pageSize;
    this.show();
    if (location.hash.startsWith("#block-")) this.openBlock(location.hash.slice("#block-".length));
    else if (location.hash.includes("=")) jumpTo(byId("episodes"));
  }

  openBlock(id) {
    const details = this.blocks.find((block) => block.id === id)?.row.details;
    if (!details) {
      byId("filter-name").value = `This report has no block ${id}. It may be from other sessions or another period.`;
      jumpTo(byId("status"), "center");
      return;
    }
    tellStory(details);
    details.classList.remove("later");
    details.open = true;
    const target = byId("block-" + id);
    if (target === details) jumpTo(details.firstElementChild);
    else jumpTo(target, "center");
  }
}

// setControl gives a control the value that the address has for it. A select gains the option if it lacks it.
function setControl(control, value) {
  if (control.type === "checkbox") {
    control.checked = value !== null;
    return;
  }
  control.value = value ?? "";
  if (control.selectedIndex < 0) control.add(new Option(value, value, false, true));
}
