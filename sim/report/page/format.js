// The page's data, and the helpers that every part uses.

const data = JSON.parse(document.getElementById("data").textContent);
const result = data.result;
const waveSize = result?.config.cu.wave_size;

const find = (selector) => document.querySelector(selector);

// Strings become text nodes, so no name or source line is ever read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function link(text, action) {
  const button = element("button", "link", text);
  button.onclick = action;
  return button;
}

function fillTable(table, headings, rows) {
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  table.replaceChildren(row("th", headings), ...rows.map((cells) => row("td", cells)));
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const share = (part, whole) => (whole ? part / whole : 0);
const grouped = (number) => Math.round(number).toLocaleString("en-US");
const brief = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;
const counted = (count, noun, plural = noun + "s") => `${grouped(count)} ${count === 1 ? noun : plural}`;
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

function percent(fraction) {
  if (fraction > 0 && fraction < 0.01) return "<1%";
  if (fraction > 0.99 && fraction < 1) return ">99%";
  return `${Math.round(100 * fraction)}%`;
}

// A place is anything with `file`, an index in result.sources, and `line`.
const placeName = (place) => (place.line ? `${baseName(result.sources[place.file].path)}:${place.line}` : "no line");
const samePlace = (a, b) => a.line === b.line && (!a.line || a.file === b.file);

function colourByLanes(node, cost) {
  if (!cost.vector_executions) return;
  node.classList.add("lanes");
  node.style.setProperty("--use", cost.active_lanes / cost.vector_executions / waveSize);
}

const CAUSES = {
  issued: ["Issuing", "#3fa66b"],
  valu_busy: ["Queueing for the vector ALU", "#94cf6e"],
  scalar_busy: ["Queueing for the scalar unit", "#4cc2bb"],
  lds_busy: ["Queueing for the LDS", "#c79bf0"],
  vmem_busy: ["Queueing for vector memory", "#86b8f5"],
  wait_vmem: ["Waiting for vector memory", "#3877dd"],
  wait_lds: ["Waiting for the LDS", "#8f57d1"],
  wait_smem: ["Waiting for scalar memory", "#2591a8"],
  barrier: ["At a barrier", "#e8b339"],
  branch: ["Taking a branch", "#e57f3a"],
  nop: ["In s_nop or s_sleep", "#b08b6e"],
  mode_write: ["Writing MODE", "#dd5f87"],
  dispatch: ["Waiting to start", "#8d96a5"],
  fetch: ["Waiting for instructions", "#6f7a1f"],
  wave_limit: ["Held by the wave limit", "#5f6878"],
};
const causeName = (cause) => CAUSES[cause]?.[0] ?? cause;
const causesOf = (stalls) => Object.entries(stalls).filter(([, cycles]) => cycles).sort((a, b) => b[1] - a[1]);

function causeColour(className, cause) {
  const node = element("span", className);
  node.style.background = CAUSES[cause]?.[1] ?? "grey";
  return node;
}

function stallStack(stalls) {
  const parts = causesOf(stalls).map(([cause, cycles]) => {
    const part = causeColour("", cause);
    part.style.flexGrow = cycles;
    part.title = causeName(cause);
    return part;
  });
  return element("span", "stack", ...parts);
}
