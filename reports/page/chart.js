// A chart of stacked columns over time, which can be read by pointer, by touch and by keyboard.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const sum = (items, amountOf) => items.reduce((total, item) => total + (amountOf(item) ?? 0), 0);
const number = (n) => n.toLocaleString("en");
const count = (n, one, many = one + "s") => `${number(n)} ${n === 1 ? one : many}`;

// A day is a text such as 2026-05-17.
const addDays = (day, days) => new Date(Date.parse(day) + days * 864e5).toISOString().slice(0, 10);

// Each scale gives the first day of the period that a day is in.
const scales = {
  day: (day) => day,
  week: (day) => addDays(day, -((new Date(day).getUTCDay() + 6) % 7)),
  month: (day) => day.slice(0, 8) + "01",
};

// periodsOf divides a span into days, or into weeks or months where there is no room for more.
// If even the months are too many, the first period takes all the early ones.
function periodsOf(first, last, room) {
  for (const [scale, startOf] of Object.entries(scales)) {
    const periods = [];
    let to = last;
    while (to >= first && periods.length < room) {
      periods.unshift({ from: startOf(to), to });
      to = addDays(startOf(to), -1);
    }
    if (to < first || scale === "month") {
      periods[0].from = first;
      return { scale, periods };
    }
  }
}

const nameOf = ({ from, to }) => (from === to ? from : `${from} to ${to}`);

// roundUp returns the top of an axis: a round number of units, whose half is round too.
function roundUp(amount, unit) {
  const step = 2 * unit * 10 ** Math.max(0, Math.floor(Math.log10(amount / unit / 2)));
  return step * Math.max(1, Math.ceil(amount / step));
}

// drawChart fills a figure. Each point has a day, and a series that is one of the figure's keys.
//   days       every day that the axis must cover, in order
//   amountOf   gives the height that a point adds
//   axis       gives the smallest step of an axis that has to reach an amount, and words an amount
//   describe   words some points
//   addressOf  gives the address that lists a period, if there is such a list
//   chosen     the name of the period to stress
function drawChart(figure, { days, points, amountOf, axis, describe, addressOf, chosen }) {
  const narrowest = 12;
  const part = (name) => figure.querySelector("." + name);
  const room = Math.max(6, Math.floor((figure.clientWidth - 60) / narrowest));
  const { scale, periods } = periodsOf(days[0], days.at(-1), room);
  const columns = periods.map((period) => {
    const own = points.filter((point) => point.day >= period.from && point.day <= period.to);
    return { name: nameOf(period), from: period.from, points: own, amount: sum(own, amountOf) };
  });
  const highest = Math.max(...columns.map((column) => column.amount));
  const top = roundUp(highest, axis.step(highest));
  const series = Array.from(figure.querySelectorAll(".keys i"), (key) => key.className);

  function drawColumn({ name, points, amount }) {
    if (!amount) return element("span");
    const stack = element("span", { style: `height: ${(100 * amount) / top}%` });
    for (const className of series) {
      const share = sum(points.filter((point) => point.series === className), amountOf) / amount;
      if (share) stack.append(element("i", { className, style: `flex: ${100 * share}` }));
    }
    const title = `${name}: ${describe(points)}`;
    const column = element(addressOf ? "a" : "button", { title, ariaLabel: title, tabIndex: -1 }, stack);
    if (addressOf) column.href = addressOf(name);
    if (name === chosen) column.ariaCurrent = "true";
    column.onpointerenter = column.onfocus = column.onclick = () => (part("readout").value = title);
    return column;
  }

  part("y").replaceChildren(...[top, top / 2, 0].map((amount) => element("span", {}, axis.word(amount))));
  part("columns").replaceChildren(...columns.map(drawColumn));
  part("x").replaceChildren(...ticksOf(columns, Math.min(6, Math.floor(room / 7))));
  part("readout").value = part("columns").querySelector("[aria-current]")?.title ?? `Each column is a ${scale}.`;
  walkWithArrows(part("columns"));
  listDays(figure, points, amountOf, describe, addressOf);
}

function ticksOf(columns, most) {
  const every = Math.ceil(columns.length / Math.max(1, most));
  return columns.flatMap(({ from }, i) => {
    const style = `left: ${(100 * (i + 0.5)) / columns.length}%`;
    return i % every === Math.floor((every - 1) / 2) ? element("span", { style }, from) : [];
  });
}

// walkWithArrows makes a group one stop for the Tab key, within which the arrow keys move.
function walkWithArrows(group) {
  const stops = Array.from(group.querySelectorAll("a, button"));
  if (stops.length) stops[0].tabIndex = 0;
  group.onkeydown = (event) => {
    const here = stops.indexOf(event.target);
    const next = stops[{ ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: stops.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
}

// listDays names the worst day, and lists every day's values, however wide the columns are.
function listDays(figure, points, amountOf, describe, addressOf) {
  const days = Array.from(Map.groupBy(points, (point) => point.day)).sort(([a], [b]) => a.localeCompare(b));
  const line = ([day, own]) => [addressOf ? element("a", { href: addressOf(day) }, day) : day, `: ${describe(own)}`];
  figure.querySelector(".values ul").replaceChildren(...days.map((day) => element("li", {}, ...line(day))));

  const worst = days.toSorted(([, a], [, b]) => sum(b, amountOf) - sum(a, amountOf))[0];
  const words = worst && sum(worst[1], amountOf) ? ["The worst day was ", ...line(worst)] : ["There is nothing to draw."];
  figure.querySelector(".worst").replaceChildren(...words);
}
