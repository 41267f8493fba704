// The control-flow graphs. Graphviz has laid them out; this colours their blocks and links them to the listing.

const STAGES = { before: "Before structurization", after: "After structurization", machine: "Machine code" };

function decorateBlock(node, block, profile, listing) {
  const typical = profile.instructions[block.instruction];
  const place = block.first_line ? `${baseName(block.path)}:${block.first_line}` : "No line";
  node.querySelector("title").textContent = typical ? `${place}, ${counted(typical.executions, "execution")}` : place;
  node.classList.toggle("flow", block.is_flow);
  if (!typical) return;
  colourByLanes(node, typical);
  node.onclick = () => listing.jumpTo(block.instruction);
}

function showGraphs(profile, view, listing) {
  const panes = profile.graphs.map((graph, index) => {
    const svg = new DOMParser().parseFromString(view.drawings[index], "image/svg+xml").documentElement;
    const drawing = element("div", "drawing", svg);
    drawing.querySelectorAll(".graph > title, .edge > title").forEach((title) => title.remove());
    const nodes = drawing.querySelectorAll(".node");
    for (const node of nodes) {
      decorateBlock(node, graph.blocks[/block-(\d+)/.exec(node.getAttribute("class"))[1]], profile, listing);
    }
    const drawn = nodes.length < graph.blocks.length ? `the busiest stretch, ${nodes.length} of ` : "";
    const title = `${STAGES[graph.stage]}: ${drawn}${counted(graph.blocks.length, "block")}`;
    return element("div", "pane", element("h3", "", title), drawing);
  });
  find("#graphs .panes").replaceChildren(...panes);
  for (const { lastChild: drawing } of panes) drawing.scrollLeft = (drawing.scrollWidth - drawing.clientWidth) / 2;
}
