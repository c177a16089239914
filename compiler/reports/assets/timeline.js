// One core's pipes, above one pipe of every core. Only what is in view is drawn, so its cost does not grow with the kernel.

const MAX_BARS = 350; // Of one track. More are drawn as a strip, shaded by how busy the pipe is.
const BINS = 600;
const ROW_HEIGHT = 23;
const CORES_HEIGHT = 110;
const LABEL_WIDTH = 150; // Pixels that a bar needs to hold its name.
const CAPTION = { xref: "paper", yref: "paper", x: 0, xanchor: "left", yanchor: "bottom", showarrow: false };
const STALL = "stall";
const VECTOR_CORES_PER_CUBE = 2;

class Track {
  constructor(data, ticksPerCycle) {
    Object.assign(this, data);
    this.name = `${data.kind} ${data.core} ${data.pipe}`;
    this.family = data.kind === "cube" ? data.core : Math.floor(data.core / VECTOR_CORES_PER_CUBE);
    [this.start, this.stop, this.end, this.busyBefore] = [0, 0, 0, 1].map((more) => new Float64Array(data.gap.length + more));
    let ticks = 0;
    data.gap.forEach((gap, index) => {
      this.start[index] = (ticks += gap) / ticksPerCycle;
      this.stop[index] = (ticks += data.length[index]) / ticksPerCycle;
      this.end[index] = (ticks + data.latency[index]) / ticksPerCycle;
      this.busyBefore[index + 1] = this.busyBefore[index] + data.busy[index] / ticksPerCycle;
    });
  }

  /** The first slice that stops after this time. */
  sliceAt(time) {
    let [low, high] = [0, this.stop.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.stop[middle] > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The share of a slice in which the pipe is busy. It is 1, except in a group. */
  density(index) {
    return this.count[index] === 1 ? 1 : Math.min((this.busyBefore[index + 1] - this.busyBefore[index]) / this.span(index), 1);
  }

  /** From a slice's start until its result arrives, or the next one starts. */
  span(index) {
    return Math.min(this.end[index], this.start[index + 1] ?? Infinity) - this.start[index] || 1;
  }

  /** Busy is as in the table of pipes: an instruction is under way, latency included. */
  busyUntil(time) {
    let index = this.sliceAt(time);
    if (!(time > this.start[index])) index -= 1;
    if (index < 0) return 0;
    const share = Math.min((time - this.start[index]) / this.span(index), 1);
    return this.busyBefore[index] + share * (this.busyBefore[index + 1] - this.busyBefore[index]);
  }

  busyShares([from, to]) {
    const step = (to - from) / BINS;
    const totals = range(BINS + 1).map((bin) => this.busyUntil(from + bin * step));
    return range(BINS).map((bin) => (totals[bin + 1] - totals[bin]) / step);
  }
}

class Timeline {
  /** `zoom` is told each range that the user picks, and `showLine` each line of IR. */
  constructor(card, kernel, zoom, showLine) {
    this.kernel = kernel;
    this.plot = card.querySelector(".plot");
    this.tracks = kernel.tracks.map((data) => new Track(data, kernel.ticksPerCycle));
    this.citation = card.querySelector(".citation");
    this.family = card.querySelector(".core");
    this.pipe = card.querySelector(".pipe");
    const distinct = (value) => [...new Set(this.tracks.map(value))];
    this.family.append(...distinct((track) => track.family).sort((x, y) => x - y).map((family) => new Option(family)));
    const pipes = distinct((track) => `${track.kind} ${track.pipe}`);
    this.pipe.append(...pipes.map((pipe) => new Option(pipe, pipe, false, pipe === "cube M")));
    this.family.onchange = this.pipe.onchange = () => this.show(this.view);
    const scaled = (factor) => this.view.map((edge) => edge * factor + ((1 - factor) * (this.view[0] + this.view[1])) / 2);
    card.querySelector(".in").onclick = () => zoom(scaled(1 / 3));
    card.querySelector(".out").onclick = () => zoom(scaled(3));
    card.querySelector(".all").onclick = () => zoom();
    Object.assign(this, { zoom, showLine });
  }

  async show(view) {
    const isFirst = !this.view;
    this.view = view;
    const rows = this.tracks.filter((track) => track.family === Number(this.family.value));
    this.cores = this.tracks.filter((track) => `${track.kind} ${track.pipe}` === this.pipe.value);
    const [top, gap] = [rows.length * ROW_HEIGHT, 24];
    const bottom = Math.min(CORES_HEIGHT, this.cores.length * ROW_HEIGHT);
    const height = top + gap + bottom;
    const rowAxis = (names, every, domain) =>
      axis({
        domain,
        range: [names.length - 0.5, -0.5],
        fixedrange: true,
        showgrid: false,
        automargin: false,
        ticks: "",
        ticklabelstandoff: 6,
        tickvals: range(names.length).filter((row) => row % every === 0),
        ticktext: names.filter((_, row) => row % every === 0),
      });
    const traces = [...rows.flatMap((track, row) => this.row(track, row)), this.strip(this.cores, 0, "y2")];
    await draw(this.plot, traces, {
      height: height + 28,
      margin: { l: 104, r: 10, t: 2, b: 26 },
      barmode: "overlay",
      shapes: this.outline(rows),
      annotations: [{ text: `Pipe ${this.cores[0].pipe} of every ${this.cores[0].kind} core`, ...CAPTION, y: bottom / height }],
      xaxis: axis({ range: [...view], anchor: "y2", tickformat: ",~f", ticksuffix: " cycles", showticksuffix: "first", automargin: false }),
      yaxis: rowAxis(rows.map((track) => track.name), 1, [1 - top / height, 1]),
      yaxis2: rowAxis(this.cores.map((track) => `${track.kind} ${track.core}`), Math.ceil(this.cores.length / 6), [0, bottom / height]),
    });
    if (isFirst) this.listen();
  }

  listen() {
    this.plot.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.startsWith("xaxis.range"))) this.zoom(this.plot.layout.xaxis.range);
      else if (change["xaxis.autorange"]) this.zoom();
    });
    this.plot.on("plotly_click", ({ points: [point] }) => {
      if (point.data.yaxis === "y2") {
        this.family.value = this.cores[point.y].family;
        this.show(this.view);
      } else if (point.data.name === STALL) this.follow(point.data.meta, point.customdata);
      else if (point.customdata >= 0) this.cite(this.kernel.sites[point.customdata]);
    });
  }

  /** The work that a slice waited for, or null. */
  awaited(track, index) {
    const site = this.kernel.sites[track.awaitedSite[index]];
    if (!site) return null;
    const name = `${this.kernel.cores[track.awaitedCore[index]]} ${site.pipe}`;
    const start = track.start[index] - track.awaitedSince[index] / this.kernel.ticksPerCycle;
    return { site, name, start, text: `${site.title} on ${name}, line ${site.line}` };
  }

  /** Goes to what a stall waited for: it is brought into view and outlined, and its line is cited. */
  follow(trackName, index) {
    const named = (name) => this.tracks.find((track) => track.name === name);
    const awaited = this.awaited(named(trackName), index);
    if (!awaited) return;
    const track = named(awaited.name);
    this.marked = { track, index: track.sliceAt(awaited.start + 0.5 / this.kernel.ticksPerCycle) };
    this.family.value = track.family;
    this.cite(awaited.site, `${trackName} waited for ${awaited.text}.`);
    const [from, to] = this.view;
    const margin = (to - from) / 20;
    this.zoom([Math.min(from, awaited.start - margin), Math.max(to, track.stop[this.marked.index])]);
  }

  outline(rows) {
    const row = rows.indexOf(this.marked?.track);
    if (row < 0) return [];
    const { track, index } = this.marked;
    return [{ type: "rect", x0: track.start[index], x1: track.end[index], y0: row - 0.45, y1: row + 0.45, line: { color: colour("ink"), width: 2 } }];
  }

  /** As a link, since to scroll at once would spoil a double click. */
  cite(site, preface = "") {
    const link = Object.assign(document.createElement("button"), { textContent: `Go to line ${site.line}` });
    link.onclick = () => this.showLine(site.line);
    this.citation.replaceChildren(preface, " ", link, " ", Object.assign(document.createElement("code"), { textContent: site.ir }));
  }

  row(track, row) {
    const [first, last] = this.view.map((time) => track.sliceAt(time));
    const count = Math.min(last + 1, track.stop.length) - first;
    if (count > MAX_BARS) return [this.strip([track], row, "y")];
    const slices = range(count).map((offset) => first + offset);
    const stalls = slices.filter((index) => track.start[index] > (track.end[index - 1] ?? 0) && track.cause[index] in this.kernel.causes);
    const inFlight = [first - 1, ...slices].filter((index) => track.latency[index] > 0 && track.gap[index + 1] !== 0);
    return [this.stallBars(track, row, stalls), this.latencyBars(track, row, inFlight), this.workBars(track, row, slices)];
  }

  bars(row, width, starts, stops, settings) {
    const x = stops.map((stop, index) => stop - starts[index]);
    return { type: "bar", orientation: "h", base: starts, x, y: x.map(() => row), width, hoverinfo: "text", ...settings };
  }

  stallBars(track, row, slices) {
    const [starts, stops] = [slices.map((index) => track.end[index - 1] ?? 0), slices.map((index) => track.start[index])];
    const hovertext = slices.map((index, nth) => `<b>Stalled for ${number(stops[nth] - starts[nth], 1)} cycles</b><br>${this.reason(track, index)}`);
    const marker = { color: colour("stall"), line: { width: 0 } };
    return this.bars(row, 0.4, starts, stops, { name: STALL, meta: track.name, customdata: slices, hovertext, marker });
  }

  reason(track, index) {
    const [awaited, cause] = [this.awaited(track, index), this.kernel.causes[track.cause[index]]];
    return awaited ? `waited for ${asText(awaited.text)} (${cause})` : `waited for: ${cause}`;
  }

  latencyBars(track, row, slices) {
    const [starts, stops] = [track.stop, track.end].map((times) => slices.map((index) => times[index]));
    const hovertext = stops.map((stop, nth) => `<b>Result on its way</b><br>${number(stop - starts[nth], 1)} cycles`);
    return this.bars(row, 0.26, starts, stops, { hovertext, marker: { color: colour(track.pipe), opacity: 0.5, line: { width: 0 } } });
  }

  workBars(track, row, slices) {
    const [starts, stops] = [track.start, track.stop].map((times) => slices.map((index) => times[index]));
    const sites = slices.map((index) => track.count[index] === 1 && this.kernel.sites[track.site[index]]);
    const pixels = stops.map((stop, nth) => ((stop - starts[nth]) / (this.view[1] - this.view[0])) * this.plot.clientWidth);
    return this.bars(row, 0.8, starts, stops, {
      hovertext: slices.map((index, nth) => this.describe(track, index, sites[nth])),
      customdata: slices.map((index, nth) => (sites[nth] ? track.site[index] : -1)),
      text: sites.map((site, nth) => (site && pixels[nth] > LABEL_WIDTH ? asText(site.title) : "")),
      textposition: "inside",
      insidetextanchor: "middle",
      textfont: { color: "#fff", size: 10 },
      marker: {
        color: colour(track.pipe),
        opacity: slices.map((index) => track.density(index)),
        line: { color: colour("card"), width: pixels.map((width) => (width > 5 ? 0.7 : 0)) },
      },
    });
  }

  describe(track, index, site) {
    const [start, stop, cause] = [track.start[index], track.stop[index], this.kernel.causes[track.cause[index]]];
    return [
      `<b>${site ? `${asText(site.title)}, line ${site.line}` : `${number(track.count[index])} instructions`}</b>`,
      `${site ? "holds its pipe from" : "from"} ${number(start, 1)} to ${number(stop, 1)}, and ends at ${number(track.end[index], 1)}`,
      track.bytes[index] && `${number(track.bytes[index])} bytes`,
      cause && this.reason(track, index),
    ].filter(Boolean).join("<br>");
  }

  strip(tracks, row, yaxis) {
    const step = (this.view[1] - this.view[0]) / BINS;
    return {
      type: "heatmap",
      yaxis,
      x0: this.view[0] + step / 2,
      dx: step,
      ...(yaxis === "y" ? { y: [row - 0.4, row + 0.4] } : { y0: 0, dy: 1, ygap: tracks.length <= CORES_HEIGHT / 4 ? 1 : 0 }),
      z: tracks.map((track) => track.busyShares(this.view)),
      zmin: 0,
      zmax: 1,
      colorscale: [[0, colour("track")], [1, colour(tracks[0].pipe)]],
      showscale: false,
      text: tracks.map((track) => Array(BINS).fill(track.name)),
      hovertemplate: "<b>%{text}</b><br>%{z:.0%} busy at cycle %{x:,.0f}<extra></extra>",
    };
  }
}
