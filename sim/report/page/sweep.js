// The page of a sweep: its plots, and a table of its points.

function drawPlot(plot, index) {
  const along = plot.categories.length > 0;
  const bars = plot.series[0].style === "bars";
  const datasets = plot.series.map(({ name, style, colour, marks }) =>
    series(name, marks, colour, { pointRadius: 3, showLine: style === "line" }));
  const front = along ? [] : plot.series[0].marks;
  const notes = front.length ? ["On the front: ", front.slice(0, 20).map((mark) => mark.note).join("; "),
                                front.length > 20 ? `; and ${grouped(front.length - 20)} more.` : "."] : [];
  const ticks = { callback: (value) => (Math.abs(value) >= 1e4 ? brief(value) : `${+value.toPrecision(6)}`) };
  drawChart(`#plot-${index}`, {
    type: bars ? "bar" : "line",
    labels: along ? plot.categories : undefined,
    datasets,
    scales: { x: axis(plot.x_label, along ? { type: "category", offset: true } : { ticks }),
              y: axis(plot.y_label, { ticks }) },
    tooltip: { title: ([item]) => item.raw.note, label: (item) => `${plot.y_label}: ${+item.raw.y.toPrecision(6)}` },
  }, ...notes);
}

function cellText(value) {
  if (typeof value !== "number") return `${value ?? ""}`;
  return Number.isInteger(value) ? grouped(value) : `${+value.toPrecision(4)}`;
}

document.title = `${data.title} - Lanewise`;
find("#title").textContent = data.title;
find("#subtitle").textContent = data.subtitle;
data.plots.forEach((plot, index) => {
  const card = element("section", "card", element("h2", "", plot.title));
  card.id = `plot-${index}`;
  find("#points").before(card);
});
fillTable(find("#points table"), data.columns, data.rows.map((cells) => cells.map(cellText)));
find("#points p").textContent =
  `Showing ${grouped(data.rows.length)} of ${counted(data.row_count, "row")}, failures first. ` +
  "results.csv has them all, with every metric.";
followTheme(() => data.plots.forEach(drawPlot));
