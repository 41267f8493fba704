// The figures, findings and tables.

const simulatedShare = ({ sampling }) => `${(100 * sampling.simulated_share).toPrecision(3)}% simulated in detail`;

function showFigures(kernel, view) {
  const { registers, divergence, profile: { pressure } } = kernel;
  const figure = (name, value, note) =>
    element("div", "card", element("span", "quiet", name), element("b", "", value), element("span", "quiet", note));
  const microseconds = kernel.cycles / result.config.gpu.clock_mhz;
  const achieved = result.timed ? `; ${pressure.achieved_waves_per_simd.toFixed(1)} achieved` : "";
  const spilled = `${brief(pressure.spill_bytes)} bytes, ${brief(pressure.spills.wave_cycles)} wave-cycles`;
  const spills = registers.vgpr_spills + registers.sgpr_spills;
  const estimated = kernel.sampling?.estimated;
  find("#figures").replaceChildren(
    figure(estimated ? "Cycles, estimated" : "Cycles", result.timed ? grouped(kernel.cycles) : "not timed",
           (result.timed ? `${microseconds.toFixed(1)} µs, ` : "") + counted(kernel.launches, "launch", "launches") +
           (estimated ? `; ${simulatedShare(kernel)}` : "")),
    figure("Wave instructions", brief(kernel.wave_instructions), `in ${counted(kernel.waves, "wave")}`),
    figure("Lanes on", percent(divergence.simd_efficiency),
           `${percent(share(divergence.divergent_branches, divergence.branches))} of branches split`),
    figure("VGPRs", registers.vgprs, `${registers.peak_live_vgprs} live at most; ${registers.sgprs} SGPRs`),
    figure("Waves per SIMD", `${registers.waves_per_simd} of ${data.wave_slots}`, view.limiter + achieved),
    figure("Spills", spills, spills ? spilled : "none"));
}

function showFindings(kernel, view, listing) {
  find("#limit").replaceChildren(element("b", "", `Limited by ${view.limit}`), `: ${view.evidence}.`);
  find("#limit").hidden = !view.limit;
  const items = kernel.profile.findings.map((finding) => {
    const cost = finding.cycles ? ` About ${percent(share(finding.cycles, kernel.cycles))} of the cycles.` : "";
    return element("li", "", link(placeName(finding), () => listing.jumpTo(finding.instruction)),
                   ` ${finding.message}.`, element("b", "", cost), element("div", "quiet", finding.advice));
  });
  const none = result.timed ? "No line stands out." : "Findings need a timed run.";
  find("#findings ol").replaceChildren(...(items.length ? items : [element("p", "quiet", none)]));
}

function showStalls(kernel) {
  const card = find("#stalls");
  const causes = causesOf(kernel.stalls).flatMap(([cause, cycles]) => [
    causeColour("swatch", cause), element("span", "", causeName(cause)),
    element("span", "", percent(share(cycles, kernel.wave_cycles)))]);
  const parts = result.timed ? [stallStack(kernel.stalls), element("div", "causes", ...causes)]
                             : [element("p", "quiet", "A functional run has no clock.")];
  card.replaceChildren(card.firstElementChild, ...parts);
}

function showBranches({ profile: { divergence }, wave_cycles }, listing) {
  const costly = divergence.branches.filter((branch) => branch.lost_lane_cycles || branch.splits);
  costly.sort((a, b) => b.lost_lane_cycles - a.lost_lane_cycles);
  const rows = costly.slice(0, 8).map((branch) => [
    link(placeName(branch) + (branch.is_loop ? " loop" : ""), () => listing.jumpTo(branch.instruction)),
    percent(share(branch.splits, branch.executions)), brief(branch.lost_lane_cycles)]);
  fillTable(find("#branches table"), [rows.length ? "Branch" : "No branch split.", "Splits", "Lane-cycles lost"], rows);
  const { executions, wave_cycles: spent } = divergence.structurization;
  const time = result.timed ? `, ${percent(share(spent, wave_cycles))} of the waves' time` : "";
  find("#branches p").textContent = `Masks and flow blocks add ${brief(executions)} instructions${time}.`;
}

function showChanges(explanation) {
  find("#changes").hidden = !explanation;
  if (!explanation) return;
  const rows = explanation.variants.map((variant) => {
    const ran = variant.status === "ran";
    return [element("span", variant.cycles_saved > 0 ? "gain" : "", ran ? grouped(variant.cycles_saved) : ""),
            element("div", "", `${variant.change}: `, element("span", ran ? "" : "problem", variant.effect),
                    element("div", "quiet", variant.message ?? "")),
            element("code", "quiet", `${variant.key}=${variant.value}`)];
  });
  fillTable(find("#changes table"), ["Cycles saved", "Change", "--set"], rows);
}
