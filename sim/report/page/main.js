// Starts the page on the costliest kernel.

let redrawCharts = () => {};

function showKernel(index) {
  const [kernel, view] = [result.kernels[index], data.views[index]];
  const listing = new Listing(kernel.profile);
  showFigures(kernel, view);
  showFindings(kernel, view, listing);
  showStalls(kernel);
  showBranches(kernel, listing);
  showGraphs(kernel.profile, view, listing);
  redrawCharts = () => drawCharts(kernel, listing);
  redrawCharts();
}

function listKernels() {
  const weight = (run) => (result.timed ? run.cycles : run.wave_instructions);
  const options = [...result.kernels.entries()].sort(([, a], [, b]) => weight(b) - weight(a)).map(
    ([index, kernel]) => new Option(`${kernel.name} (${percent(share(weight(kernel), weight(result.total)))})`, index));
  const select = find("#kernel");
  select.replaceChildren(...options);
  select.onchange = () => showKernel(select.value);
  select.hidden = options.length === 0;
  if (options.length) showKernel(select.value);
  else find("main").replaceChildren(element("p", "", "No kernel was launched."));
}

const verdict = result.partial ? "PARTIAL, as it was interrupted" :
  { true: "result verified", false: "WRONG RESULT", null: "result not checked" }[result.verified];
document.title = `${data.title} - Lanewise`;
find("#title").textContent = data.title;
find("#subtitle").append(`${result.config.name}, ${waveSize}-lane waves, ${result.config.codegen.backend} backend, `,
                         element("span", result.verified === false || result.partial ? "problem" : "", verdict));
if (result.sampling?.estimated) find("#subtitle").append(`; an estimate: ${simulatedShare(result)}`);
if (result.left_out) {
  find("#subtitle").append(`; --time-only left out ${counted(result.left_out.launches, "launch", "launches")}`);
}
followTheme(() => redrawCharts());
showChanges(data.explanation);
listKernels();
