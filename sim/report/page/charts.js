// The charts. A canvas cannot follow the style sheet, so they are drawn again when the theme changes.

const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const axis = (text, options = {}) => ({ type: "linear", title: { display: true, text }, ...options });
const countAxis = (text) => axis(text, { min: 0, ticks: { callback: brief } });

function series(label, points, colour, options = {}) {
  const colours = { borderColor: colour, backgroundColor: colour };
  return { label, data: points, ...colours, borderWidth: 1.5, pointRadius: 0, ...options };
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  Chart.defaults.color = themeColour("quiet");
  Chart.defaults.borderColor = themeColour("rule");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.font.size = 11;
}

// Calls `redraw` now, and whenever the theme changes.
function followTheme(redraw) {
  const change = (dark) => {
    setTheme(dark);
    redraw();
  };
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.onchange = () => change(preference.matches);
  find("#theme").onclick = () => change(document.documentElement.dataset.theme !== "dark");
  change(preference.matches);
}

// Replaces what follows the card's heading. Without a chart the card is hidden.
function drawChart(id, chart, ...notes) {
  const card = find(id);
  Chart.getChart(card.querySelector("canvas"))?.destroy();
  card.hidden = !chart;
  if (!chart) return card.replaceChildren(card.firstElementChild);
  const { type = "line", datasets, labels, tooltip = {}, ...options } = chart;
  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", card.firstElementChild.textContent);
  card.replaceChildren(card.firstElementChild, element("div", "chart", canvas), element("p", "quiet", ...notes));
  const legend = { display: datasets.length > 1, labels: { boxWidth: 10, boxHeight: 10, filter: (item) => item.text } };
  const plugins = { legend, tooltip: { callbacks: tooltip } };
  const interaction = { mode: "nearest", intersect: false };
  new Chart(canvas, { type, data: { labels, datasets },
                      options: { animation: false, maintainAspectRatio: false, interaction, plugins, ...options } });
}

function drawPressure({ instructions, pressure }, listing) {
  // One point for each step, at the step's highest instruction, so that a long kernel keeps its peaks.
  const step = Math.ceil(instructions.length / 1500);
  const curve = (field) => {
    const points = [];
    instructions.forEach((instruction, x) => {
      if (x % step === 0) points.push({ x, y: instruction[field] });
      else if (instruction[field] > points.at(-1).y) points[points.length - 1] = { x, y: instruction[field] };
    });
    return points;
  };
  const last = instructions.length - 1;
  const allocated = [0, last].map((x) => ({ x, y: pressure.allocated_vgprs }));
  const held = pressure.peak_variables.filter((variable) => variable.vgprs).slice(0, 12)
    .map((variable) => `${variable.name} (${variable.vgprs})`);
  const shed = [pressure.vgprs_to_shed && counted(pressure.vgprs_to_shed, "VGPR"),
                pressure.sgprs_to_shed && counted(pressure.sgprs_to_shed, "SGPR")].filter(Boolean).join(" and ");
  const peak = instructions[pressure.peak_instruction];
  const where = pressure.peak_place.line ? placeName(pressure.peak_place) : `offset ${offsetName(peak)}`;
  drawChart("#pressure", {
    datasets: [series("Live VGPRs", curve("live_vgprs"), themeColour("accent"), { stepped: true }),
               series("Live SGPRs", curve("live_sgprs"), themeColour("quiet"), { stepped: true, borderWidth: 1 }),
               series("Allocated VGPRs", allocated, themeColour("warning"), { borderDash: [5, 4] })],
    scales: { x: axis("Instruction", { min: 0, max: last }), y: countAxis("Registers") },
    tooltip: { title: ([item]) => `${placeName(instructions[item.raw.x])}  ${instructions[item.raw.x].text}` },
    onClick: (event, [hit], chart) => hit && listing.jumpTo(chart.data.datasets[hit.datasetIndex].data[hit.index].x),
  }, `The peak of ${peak.live_vgprs} is at `, link(where, () => listing.jumpTo(pressure.peak_instruction)),
     held.length ? `. Live there: ${held.join(", ")}.` : ".",
     shed ? ` Shedding ${shed} would fit ${pressure.next_waves_per_simd} waves on a SIMD.` : "");
}

function drawTimeline({ pressure }) {
  const simds = result.config.gpu.xcds * result.config.gpu.cus_per_xcd * result.config.cu.simds;
  const curve = (field) => pressure.timeline.map((sample) => ({ x: sample.cycle, y: sample[field] / simds }));
  find("#pressure").className = pressure.timeline.length ? "card wide" : "card full";
  const pointRadius = pressure.timeline.length < 20 ? 2 : 0;
  drawChart("#timeline", pressure.timeline.length > 0 && {
    datasets: [series("Allocated", curve("allocated_vgprs"), themeColour("warning"), { pointRadius }),
               series("Live", curve("live_vgprs"), themeColour("accent"), { pointRadius })],
    scales: { x: countAxis("Cycle"), y: countAxis("VGPRs on a mean SIMD") },
  }, `On average ${pressure.mean_live_vgprs.toFixed(1)} of a wave's ${pressure.allocated_vgprs} hold a live value.`);
}

function drawLanes({ divergence }) {
  const counts = divergence.active_lanes;
  const ticks = { maxTicksLimit: 9, maxRotation: 0 };
  drawChart("#lanes", {
    type: "bar",
    labels: [...counts.keys()],
    datasets: [series("Vector instructions", counts, themeColour("accent"), { borderWidth: 0, categoryPercentage: 1 })],
    scales: { x: axis("Lanes on", { type: "category", grid: { display: false }, ticks }),
              y: countAxis("Vector instructions") },
  }, `Upper bounds: compaction could save at most ${percent(divergence.wave_compaction_bound)} of the vector cycles ` +
     `within a wave, and ${percent(divergence.group_compaction_bound)} across a work-group.`);
}

const LEVELS = { lds: ["LDS", "#a274dd"], vector_l1: ["L1", "#3fa66b"], l2: ["L2", "#4a89e8"],
                 infinity_cache: ["Infinity Cache", "#d9a021"], hbm: ["HBM", "#dd5f87"] };

// Counts floating-point operations, unless the kernel does more on integers.
function drawRoofline({ profile: { roofline }, cycles }) {
  const [count, peak, unit] = roofline.flops >= roofline.integer_operations
    ? [roofline.flops, roofline.peak_flops_per_cycle, "FLOPs"]
    : [roofline.integer_operations, roofline.peak_integer_operations_per_cycle, "Integer operations"];
  const levels = roofline.levels.filter((level) => level.bytes && level.peak_bytes_per_cycle && LEVELS[level.level]);
  if (!count || !cycles || !levels.length) return drawChart("#roofline", null);

  const marks = levels.flatMap((level) => [count / level.bytes, peak / level.peak_bytes_per_cycle]);
  const min = 10 ** Math.floor(Math.log10(Math.min(...marks) / 2));
  const max = 10 ** Math.ceil(Math.log10(Math.max(...marks) * 2));
  const datasets = levels.flatMap(({ level, bytes, peak_bytes_per_cycle: rate }) => {
    const [name, colour] = LEVELS[level];
    const roof = [min, peak / rate, max].map((x) => ({ x, y: Math.min(peak, x * rate) }));
    const dot = { x: count / bytes, y: count / cycles };
    return [series(name, [dot], colour, { pointRadius: 4 }), series("", roof, colour)];
  });
  const decades = (value) => (Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-9 ? brief(value) : null);
  const logarithmic = { type: "logarithmic", ticks: { callback: decades, maxRotation: 0 } };
  drawChart("#roofline", {
    datasets,
    scales: { x: axis(`${unit} a byte`, { ...logarithmic, min, max }),
              y: axis(`${unit} a cycle`, { ...logarithmic, suggestedMax: 2 * peak }) },
  }, `The kernel reaches ${percent(count / cycles / peak)} of the peak. Each dot belongs to the roof of its colour.`);
}

function drawCaps(kernel) {
  const own = (run) => run.kernels.find((other) => other.symbol === kernel.symbol);
  const point = (x, run) => ({ x, y: run.cycles, run });
  const capped = (data.explanation?.variants ?? [])
    .filter((variant) => variant.key === "codegen.max_vgprs" && variant.status === "ran" && own(variant))
    .map((variant) => point(+variant.value || own(variant).vgprs, own(variant)));
  find("#changes").className = capped.length ? "card wide" : "card full";
  if (!capped.length) return drawChart("#caps", null);
  const baseline = point(result.config.codegen.max_vgprs || kernel.registers.vgprs, own(data.explanation.baseline));
  const curve = [baseline, ...capped].sort((a, b) => a.x - b.x);
  const describe = (run) => `${counted(run.waves_per_simd, "wave")}, ${counted(run.vgpr_spills, "spill")}`;
  drawChart("#caps", {
    datasets: [series("As configured", [baseline], themeColour("warning"), { pointRadius: 5 }),
               series("Capped", curve, themeColour("accent"), { pointRadius: 3 })],
    scales: { x: axis("VGPR cap"), y: countAxis("Cycles of this kernel") },
    tooltip: { footer: ([item]) => describe(item.raw.run) },
  }, "Each point is a run.");
}

function drawCharts(kernel, listing) {
  drawCaps(kernel);
  drawPressure(kernel.profile, listing);
  drawTimeline(kernel.profile);
  drawLanes(kernel.profile);
  drawRoofline(kernel);
}
