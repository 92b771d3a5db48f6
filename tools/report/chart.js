"use strict";
// Plots over one shared stretch of the match. Times are in ticks since the recording's first.
// Text from the recording enters the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const endTick = Math.max(data.ticks, 1);
const plots = [];
const view = { from: 0, to: endTick, cursor: null, dragFrom: null, onChange() {} };
const margin = { left: 52, right: 22, top: 10, bottom: 22 };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const numberFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const brief = (value) => (value === null ? "–" : numberFormat.format(value).replace("K", "k").replace("B", "G"));
const tickText = (at) => String(BigInt(data.first_tick) + BigInt(Math.floor(at)));

function clock(at) {
  const seconds = Math.floor(at / data.tick_rate);
  const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  const hours = Math.floor(seconds / 3600);
  return `${hours > 0 ? `${hours}:${two(seconds / 60)}` : Math.floor(seconds / 60)}:${two(seconds)}`;
}

// The least of 1, 2 or 5 times a power of ten that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

function zoom(from, to) {
  const length = Math.min(Math.max(to - from, 8 * data.column_ticks), endTick);
  const start = Math.max(0, Math.min((from + to - length) / 2, endTick - length));
  view.from = Math.floor(start / data.column_ticks) * data.column_ticks;
  view.to = Math.min(Math.ceil((start + length) / data.column_ticks) * data.column_ticks, endTick);
  plots.forEach((plot) => plot.draw());
  view.onChange();
}

// A time axis that follows the pointer, and zooms when it is dragged over.
class Plot {
  constructor(height, label) {
    this.height = height;
    this.node = svg("svg", { height, role: "img", "aria-label": label });
    const track = (event) => {
      view.cursor = this.tickAt(event);
      plots.forEach((plot) => plot.point());
    };
    this.node.onpointermove = track;
    this.node.onpointerdown = (event) => {
      this.node.setPointerCapture(event.pointerId);
      view.dragFrom = this.tickAt(event);
    };
    this.node.onpointerup = (event) => {
      const [from, to] = [view.dragFrom ?? this.tickAt(event), this.tickAt(event)];
      view.dragFrom = null;
      if (Math.abs(this.x(to) - this.x(from)) > 4) zoom(Math.min(from, to), Math.max(from, to));
    };
    this.node.onpointerleave = this.node.onpointercancel = () => {
      view.cursor = view.dragFrom = null;
      plots.forEach((plot) => plot.point());
    };
    this.node.ondblclick = () => zoom(0, endTick);
    plots.push(this);
  }

  x(at) {
    return margin.left + ((at - view.from) / (view.to - view.from)) * this.width;
  }

  tickAt(event) {
    const share = (event.clientX - this.node.getBoundingClientRect().left - margin.left) / this.width;
    return view.from + Math.max(0, Math.min(share, 1)) * (view.to - view.from);
  }

  upright(at, attributes) {
    const x = this.x(at);
    return svg("line", { x1: x, x2: x, y1: margin.top, y2: this.height - margin.bottom, ...attributes });
  }

  draw() {
    this.width = Math.max(this.node.clientWidth - margin.left - margin.right, 80);
    const least = ((view.to - view.from) / data.tick_rate) * (80 / this.width);
    const seconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].find((each) => each >= least);
    const step = data.tick_rate * (seconds ?? 3600 * roundStep(least / 3600));
    const axis = svg("g");
    for (let count = Math.ceil(view.from / step); count * step <= view.to; ++count) {
      const place = { x: this.x(count * step), y: this.height - 6, "text-anchor": "middle" };
      axis.append(this.upright(count * step, { class: "rule" }), svg("text", place, clock(count * step)));
    }
    this.overlay = svg("g", { "pointer-events": "none" });
    this.node.replaceChildren(axis, this.content(), this.overlay);
    this.point();
  }

  point() {
    this.overlay.replaceChildren();
    if (view.cursor === null) return;
    this.overlay.append(this.upright(view.cursor, { class: "cursor" }));
    if (view.dragFrom === null) return;
    const [left, right] = [this.x(view.dragFrom), this.x(view.cursor)].sort((a, b) => a - b);
    const height = this.height - margin.top - margin.bottom;
    this.overlay.append(svg("rect", { class: "selection", x: left, width: right - left, y: margin.top, height }));
  }
}

const columnTicks = (column) => Math.min(data.column_ticks, endTick - column * data.column_ticks);

// Of the columns from `first` up to `end`. A count's mean is over time, and a level's over its samples.
function summarise(line, first, end) {
  let total = 0, ticks = 0, peak = null;
  for (let column = first; column < end; ++column) {
    const value = line.values[column] ?? null;
    if (value === null) continue;
    const length = columnTicks(column);
    const level = line.isCount ? (value * data.tick_rate) / length : value;
    total += level * length;
    ticks += length;
    peak = Math.max(peak, level);
  }
  return { mean: ticks > 0 ? total / ticks : null, peak };
}

// `lines` have a name, a colour, a value for each column, and whether those are counts.
class Chart extends Plot {
  constructor(title, unit, lines, stacked) {
    super(190, `${title}, in ${unit}`);
    Object.assign(this, { lines, stacked });
    const legend = html("div", { class: "legend" });
    for (const line of lines) {
      const swatch = html("i");
      swatch.style.background = line.colour;
      line.readout = html("b");
      const key = html("button", { "aria-pressed": true, title: line.name }, swatch, html("span", {}, line.name), line.readout);
      key.onclick = () => {
        line.hidden = !line.hidden;
        key.setAttribute("aria-pressed", !line.hidden);
        this.draw();
      };
      legend.append(key);
    }
    this.card = html("section", { class: "card" }, html("h2", {}, title, html("small", {}, unit)), this.node, legend);
  }

  // Columns that would be under three pixels wide are drawn as one.
  groups() {
    const first = view.from / data.column_ticks, end = Math.ceil(view.to / data.column_ticks);
    const size = Math.ceil(((end - first) * 3) / this.width);
    const groups = [];
    for (let at = first; at < end; at += size) groups.push([at, Math.min(at + size, end)]);
    return groups;
  }

  // For each line that is shown and each group: the bottom and top of its band, and where its line is.
  bands(groups) {
    const floors = groups.map(() => 0);
    return this.lines.filter((line) => !line.hidden).map((line) => ({
      line,
      cells: groups.map(([first, end], index) => {
        const { mean, peak } = summarise(line, first, end);
        if (mean === null) return null;
        if (!this.stacked) return { low: mean, level: mean, high: peak };
        const low = floors[index];
        floors[index] += mean;
        return { low, level: floors[index], high: floors[index] };
      }),
    }));
  }

  content() {
    const groups = (this.drawnGroups = this.groups());
    const bands = this.bands(groups);
    const most = largest(bands.flatMap((band) => band.cells.map((cell) => cell?.high ?? 0)));
    const step = roundStep((most || 1) / 4), steps = Math.floor((most || 1) / step) + 1;
    const bottom = this.height - margin.bottom;
    const y = (value) => (bottom - (value / (steps * step)) * (bottom - margin.top)).toFixed(1);
    const group = svg("g");
    for (let count = 0; count <= steps; ++count) {
      const at = y(count * step);
      group.append(
        svg("line", { class: "rule", x1: margin.left, x2: margin.left + this.width, y1: at, y2: at }),
        svg("text", { x: margin.left - 8, y: at, dy: 4, "text-anchor": "end" }, brief(count * step)));
    }
    const edge = (column) => this.x(Math.min(column * data.column_ticks, endTick)).toFixed(1);
    for (const { line, cells } of bands) {
      let area = "", path = "";
      cells.forEach((cell, index) => {
        if (cell === null) return;
        const [left, right] = groups[index].map(edge);
        area += `M${left} ${y(cell.low)}V${y(cell.high)}H${right}V${y(cell.low)}Z`;
        path += `${cells[index - 1] ? "L" : "M"}${left} ${y(cell.level)}H${right}`;
      });
      group.append(svg("path", { d: area, fill: line.colour, opacity: this.stacked ? 0.85 : 0.2 }));
      if (!this.stacked) group.append(svg("path", { d: path, fill: "none", stroke: line.colour, "stroke-width": 1.5, "stroke-linejoin": "round" }));
    }
    for (const event of data.events) {
      if (event.kind === "desync" && event.at >= view.from && event.at <= view.to) group.append(this.upright(event.at, { class: "desync" }));
    }
    return group;
  }

  point() {
    super.point();
    const groups = this.drawnGroups;
    const whole = [groups[0][0], groups.at(-1)[1]];
    const under = groups.find(([, end]) => view.cursor < end * data.column_ticks) ?? groups.at(-1);
    for (const line of this.lines) {
      line.readout.textContent = brief(summarise(line, ...(view.cursor === null ? whole : under)).mean);
    }
  }
}
