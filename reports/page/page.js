
// What the whole page shares: jumps, sorting, folding, copying and printing.

function byId(id) {
  return document.getElementById(id);
}

function jumpTo(target, block = "start") {
  target.scrollIntoView({ block });
  target.focus({ preventScroll: true });
}

// A phone resizes the window whenever its address bar moves, which is no reason to draw again.
function onNewWidth(redraw) {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) redraw();
    width = innerWidth;
  });
}

// showFirst hides the entries of a list beyond those that its data-fold allows.
function showFirst(list) {
  Array.from(list.children).forEach((entry, i) => entry.classList.toggle("later", i >= Number(list.dataset.fold)));
}

function setUpFold(list) {
  const total = list.children.length;
  const shown = Number(list.dataset.fold);
  if (total <= 1.25 * shown) { // A button would save hardly any room.
    list.dataset.fold = total;
    return;
  }
  const button = element("button", { type: "button", className: "more" }, `Show all ${number(total)}`);
  button.addEventListener("click", () => {
    list.dataset.fold = total;
    showFirst(list);
    list.children[shown].tabIndex = -1;
    list.children[shown].focus();
    button.remove();
  });
  (list.closest("table") ?? list).after(button);
  showFirst(list);
}

// sortBy puts the rows with the largest value under a heading first, and those with none last.
function sortBy(heading) {
  const table = heading.closest("table");
  const valueOf = (row) => JSON.parse(row.cells[heading.cellIndex].dataset.value) ?? -1;
  const body = table.tBodies[0];
  for (const row of Array.from(body.rows).sort((a, b) => valueOf(b) - valueOf(a))) body.append(row);
  for (const other of table.tHead.rows[0].cells) other.ariaSort = other === heading ? "descending" : null;
  showFirst(body);
}

// copy leaves the text selected, for a browser that lets no page write to the clipboard.
async function copy(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  const copied = await navigator.clipboard?.writeText(text.textContent).then(() => true, () => false);
  for (const other of document.querySelectorAll(".copy")) other.textContent = "Copy";
  button.textContent = copied ? "Copied" : "Selected";
}

// Paper cannot be clicked, so every row that the filter lets through is open while the page is printed.
function setUpPrint() {
  let opened = [];
  function open() {
    for (const details of document.querySelectorAll(".row:not([hidden], [open]), .inline:not([open])")) {
      tellStory(details);
      details.open = true;
      opened.push(details);
    }
  }
  function close() {
    for (const details of opened) details.open = false;
    opened = [];
  }
  addEventListener("beforeprint", open);
  addEventListener("afterprint", close);
}

if (byId("bill-chart")) setUpBill(byId("bill-chart"));
document.querySelectorAll("[data-fold]").forEach(setUpFold);
for (const button of document.querySelectorAll(".sort")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}
for (const button of document.querySelectorAll(".copy")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
}
setUpPrint();
if (byId("rows")) new EpisodeList();
