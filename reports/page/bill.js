
// The chart of the bill, for all of it or for one item.

const dollars = (usd) => usd.toLocaleString("en", { style: "currency", currency: "USD" });

function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 120) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h` + (minutes % 60 ? ` ${minutes % 60} min` : "");
}

const billAxes = {
  seconds: { step: (highest) => (highest > 14400 ? 3600 : highest > 240 ? 60 : 1), word: duration },
  usd: { step: () => 0.01, word: dollars },
  turns: { step: () => 1, word: number },
};

function describeCharges(charges) {
  const total = (unit) => sum(charges, (charge) => charge[unit]);
  const figures = [
    total("seconds") && duration(total("seconds")),
    total("usd") && dollars(total("usd")),
    total("turns") && count(total("turns"), "turn"),
  ];
  return figures.filter(Boolean).join(", ") || "no known cost";
}

function setUpBill(figure) {
  const [unit, item] = figure.querySelectorAll("select");
  const items = Array.from(document.querySelectorAll("#bill [data-days]"), ({ dataset }) =>
    (JSON.parse(dataset.days) ?? []).map((charge) => ({ ...charge, series: dataset.kind })));
  const days = items.flat().map((charge) => charge.day).sort();
  if (!days.length) return;

  const draw = () => drawChart(figure, {
    days,
    points: item.value ? items[item.value] : items.flat(),
    amountOf: (charge) => charge[unit.value],
    axis: billAxes[unit.value],
    describe: describeCharges,
  });
  figure.hidden = false;
  figure.addEventListener("change", draw);
  onNewWidth(draw);
  draw();
}
