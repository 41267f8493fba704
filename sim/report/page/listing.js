// Source beside assembly. Choosing a row on either side marks its counterparts on the other.

const offsetName = (instruction) => instruction.offset.toString(16).padStart(4, "0");

class Listing {
  constructor(profile) {
    this.profile = profile;
    this.instructions = profile.instructions;
    this.lines = new Map(profile.lines.map((line) => [`${line.file}:${line.line}`, line]));
    this.total = sum(profile.lines.map((line) => this.weight(line)));
    this.heaviestLine = largest(profile.lines.map((line) => this.weight(line)));
    this.heaviestInstruction = largest(this.instructions.map((instruction) => this.weight(instruction)));
    this.branches = new Map(profile.divergence.branches.map((branch) => [branch.instruction, branch]));

    this.assembly = new Rows(find("#assembly .rows"), this.instructions.length, (index) => this.instructionRow(index),
                             (index) => this.choose(index));
    this.assembly.followKeys(() => this.chosen);
    this.listFiles();
    const heaviest = this.instructions.findIndex((cost) => this.weight(cost) === this.heaviestInstruction);
    this.choose(profile.findings[0]?.instruction ?? heaviest);
  }

  // Without a clock, executions stand in for time.
  weight(cost) {
    return result.timed ? sum(Object.values(cost.stalls)) : cost.executions;
  }

  listFiles() {
    const files = [...new Set(this.profile.lines.filter((line) => line.line).map((line) => line.file))];
    const select = find("#file");
    select.replaceChildren(...files.map((file) => new Option(baseName(result.sources[file].path), file)));
    const firstLineIn = (file) => this.profile.lines.find((line) => line.line && line.file === file);
    select.onchange = () => this.chooseLine(firstLineIn(+select.value));
    find("#source").hidden = files.length === 0;
    if (files.length) this.openFile(files[0]);
  }

  openFile(file) {
    if (file === this.file) return;
    this.file = find("#file").value = file;
    const text = result.sources[file].text;
    this.text = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : ["(The source file could not be read.)"];
    const last = largest(this.profile.lines.filter((line) => line.file === file).map((line) => line.line));
    this.source = new Rows(find("#source .rows"), Math.max(this.text.length, last), (index) => this.lineRow(index),
                           (index) => this.chooseLine({ file, line: index + 1 }));
    this.source.followKeys(() => this.place.line - 1);
  }

  // Choosing a line again goes on to its next stretch of instructions.
  chooseLine(place) {
    const isOnLine = (index) => index >= 0 && samePlace(this.instructions[index], place);
    const starts = [...this.instructions.keys()].filter((index) => isOnLine(index) && !isOnLine(index - 1));
    const next = samePlace(place, this.place) ? starts.find((index) => index > this.chosen) : undefined;
    this.show(place, next ?? starts[0] ?? -1);
    this.describe(placeName(place), this.lines.get(`${place.file}:${place.line}`));
  }

  choose(index) {
    const instruction = this.instructions[index];
    this.show(instruction, index);
    this.describe(instruction.text, instruction, this.branches.get(index));
  }

  // For the other parts of the page.
  jumpTo(index) {
    this.choose(index);
    find("#listing").scrollIntoView({ block: "nearest" });
  }

  show(place, index) {
    this.place = place;
    this.chosen = index;
    if (place.line) this.openFile(place.file);
    this.source?.reveal(place.line - 1);
    this.assembly.reveal(index);
  }

  row(label, cost, heaviest, ...text) {
    const time = element("span", "time");
    const lanes = element("span");
    const vgprs = element("span", "", cost?.live_vgprs ?? "");
    if (cost?.executions) {
      const stack = stallStack(result.timed ? cost.stalls : { issued: 1 });
      stack.style.width = `${100 * share(this.weight(cost), heaviest)}%`;
      time.append(stack, `${(100 * share(this.weight(cost), this.total)).toFixed(1)}%`);
      if (cost.vector_executions) lanes.append((cost.active_lanes / cost.vector_executions).toFixed(1));
      colourByLanes(lanes, cost);
    }
    const row = element("div", "row", element("span", "", label), time, lanes, vgprs, element("span", "text", ...text));
    row.classList.toggle("idle", !cost?.executions);
    return row;
  }

  lineRow(index) {
    const place = { file: this.file, line: index + 1 };
    const kinds = new Set(this.profile.findings.filter((f) => samePlace(f, place)).map((finding) => finding.kind));
    const tags = [...kinds].map((kind) => element("span", "tag problem", kind.replaceAll("_", " ")));
    const cost = this.lines.get(`${place.file}:${place.line}`);
    const row = this.row(place.line, cost, this.heaviestLine, this.text[index] ?? "", ...tags);
    row.classList.toggle("chosen", samePlace(place, this.place));
    return row;
  }

  instructionRow(index) {
    const instruction = this.instructions[index];
    const tags = instruction.origin === "source" ? [] : [element("span", "tag", instruction.origin)];
    const target = this.instructions[instruction.jump_target];
    if (target) tags.push(element("span", "tag", `to ${offsetName(target)}`));
    const row = this.row(offsetName(instruction), instruction, this.heaviestInstruction, instruction.text, ...tags);
    row.classList.toggle("linked", instruction.line > 0 && samePlace(instruction, this.place));
    row.classList.toggle("chosen", index === this.chosen);
    return row;
  }

  describe(title, cost, branch) {
    const heading = element("b", "", element("code", "", title));
    if (!cost) return find("#details").replaceChildren(heading, " has no instructions in this kernel.");
    const facts = [counted(cost.executions, "execution"), `${cost.live_vgprs} VGPRs and ${cost.live_sgprs} SGPRs live`];
    if (branch) facts.push(counted(branch.splits, "split"), `${brief(branch.lost_lane_cycles)} lane-cycles lost`);
    const cacheLines = share(cost.cache_lines, cost.global_accesses);
    if (cacheLines) facts.push(`${cacheLines.toFixed(1)} cache lines an access`);
    if (cost.scatter_cycles) facts.push(`${brief(cost.scatter_cycles)} cycles for scattered lanes`);
    if (cost.conflict_cycles) facts.push(`${brief(cost.conflict_cycles)} cycles of bank conflicts`);
    if (cost.waited_for) facts.push(`waited for during ${brief(cost.waited_for)} wave-cycles`);

    const to = (verb, index) => link(`${verb} ${offsetName(this.instructions[index])}`, () => this.choose(index));
    const links = (cost.waits ?? []).slice(0, 4).map((wait) => to("waits for", wait.instruction));
    if (Number.isInteger(cost.jump_target)) links.push(to("jumps to", cost.jump_target));
    const causes = causesOf(cost.stalls ?? {}).flatMap(([cause, cycles]) => [
      causeColour("swatch", cause), ` ${causeName(cause)} ${brief(cycles)}`]);
    find("#details").replaceChildren(element("div", "", heading, `: ${facts.join("; ")}.`, ...links),
                                     element("div", "quiet", ...(causes.length ? ["Wave-cycles:", ...causes] : [])));
  }
}
