// Lays out the report.

const served = data.mode === "server";
const machineName = (machine) => (machine === "server" ? "the server" : `machine ${machine}`);
const fieldName = (series) => `${series.type}${series.field ? `.${series.field}` : " (upkeep)"}`;
const ofKind = (kind) => data.series.filter((series) => series.kind === kind);
const totalOf = (kind) => sum(ofKind(kind).map((series) => series.total));
const perSecond = (total) => (total * data.tick_rate) / endTick;
const byteText = (bytes) => `${brief(bytes).replace(/[a-z]?$/i, " $&")}B`;
const whole = (count) => Math.round(count).toLocaleString("en");
const scaled = (value, by) => (value === null ? null : value / by);

function toneOf(kind) {
  if (["desync", "refused", "recording_lost", "effects_lost"].includes(kind)) return "bad";
  if (["started", "joined", "spectator_joined", "relieved", "resumed"].includes(kind)) return "good";
  return ["ended", "input_delay", "spectator_left"].includes(kind) ? "dim" : "warn";
}

class Timeline extends Plot {
  constructor() {
    super(54, "Events over time");
    this.readout = html("span", { class: "dim" });
    this.reset = html("button", {}, "Whole match");
    this.reset.onclick = () => zoom(0, endTick);
    const heading = html("div", { class: "heading" }, html("h2", {}, "Events", html("small", {}, "Drag over any plot to zoom. Shading reaches to a line's peaks.")), html("div", {}, this.readout, " ", this.reset));
    this.card = html("section", { class: "card timeline" }, heading, this.node);
  }

  content() {
    const group = svg("g");
    // The gravest are drawn last, on top.
    for (const tone of ["dim", "good", "warn", "bad"]) {
      for (const event of eventsInView().filter((each) => toneOf(each.kind) === tone)) {
        const mark = this.upright(event.at, { stroke: `var(--${tone})`, "stroke-width": 3, "stroke-linecap": "round" });
        group.append(fill(mark, {}, [svg("title", {}, event.message)]));
      }
    }
    return group;
  }

  point() {
    super.point();
    this.reset.disabled = view.from === 0 && view.to === endTick;
    this.readout.textContent = view.cursor === null
      ? `Legends show the mean of ${clock(view.from)} to ${clock(view.to)}`
      : `${clock(view.cursor)}, tick ${tickText(view.cursor)}`;
  }
}

function eventsInView() {
  return data.events.filter((event) => event.at >= view.from && event.at <= view.to);
}

function chart(title, unit, lines, { stacked = false, otherwise = "None were recorded." } = {}) {
  if (lines.length === 0) return html("section", { class: "card" }, html("h2", {}, title), html("p", { class: "dim" }, otherwise));
  const coloured = lines.map((line, index) => ({ colour: `var(--c${index})`, ...line }));
  return new Chart(title, unit, coloured, stacked).card;
}

function linkLines(kind, by) {
  const line = (name, values) => ({ name, values: values.map((value) => scaled(value, by)) });
  const [together] = ofKind(kind).filter((series) => series.machine === null);
  if (together && !data.plots_each_link) {
    return [line(`mean of ${data.links.length} links`, together.values), line("worst link", together.peaks)];
  }
  return ofKind(kind).filter((series) => series !== together).map((series) => line(machineName(series.machine), series.values));
}

const countLines = (names) =>
  Object.entries(names).flatMap(([kind, name]) => ofKind(kind).map(({ values }) => ({ name, values, isCount: true })));

function merged(name, all) {
  const values = all[0].values.map((_, column) => sum(all.map((series) => series.values[column])));
  return { name, values, total: sum(all.map((series) => series.total)), isCount: true };
}

// The largest eight by name, and the rest as one.
function largestLines(kind, nameOf) {
  const byName = new Map();
  for (const series of ofKind(kind)) byName.set(nameOf(series), [...(byName.get(nameOf(series)) ?? []), series]);
  const lines = [...byName].map(([name, all]) => merged(name, all)).sort((a, b) => b.total - a.total);
  const rest = lines.splice(8);
  return rest.length > 0 ? [...lines, { ...merged(`${rest.length} more`, rest), colour: "var(--rest)" }] : lines;
}

// What the fields leave of all that a server sent.
function withOverhead(lines) {
  const [sent] = ofKind("sent_bytes");
  if (!sent || lines.length === 0) return lines;
  const fields = merged("", lines).values;
  const values = sent.values.map((bytes, column) => Math.max(bytes - fields[column], 0));
  return [...lines, { name: "headers, effects, etc.", values, isCount: true, colour: "var(--line)" }];
}

function charts() {
  const stack = { stacked: true, otherwise: served ? undefined : "Only a server records these. Peers send nothing but inputs." };
  const rollbacks = chart("Rollbacks", "per second of ticks", countLines({ rollbacks: "rollbacks", resimulated: "steps run again", stalled: "ticks stalled" }),
    served ? { otherwise: "A server never rolls back. Its clients do, whenever they correct some fields." } : {});
  const timing = served ? [chart("Late inputs", "per second of ticks", countLines({ late_inputs: "replaced by a guess" }))] : [];
  const all = [
    chart("Ping", "ms", linkLines("rtt_us", 1000)),
    chart("Loss", "% of the last few hundred packets on their way here", linkLines("loss_permille", 10)),
    rollbacks,
    chart("Corrections by field", "per second of ticks", largestLines("corrections", (series) => (series.field ? fieldName(series) : `${series.type} (spawns)`)),
      { ...stack, otherwise: served ? undefined : "Only a server records these. Among peers, a wrong guess is a rollback." }),
    ...timing,
    chart("Traffic", "bytes per second of ticks", countLines({ sent_bytes: "sent", received_bytes: "received" })),
    chart("Bytes by type", "sent per second of ticks", withOverhead(largestLines("field_bytes", (series) => series.type)), stack),
    chart("Bytes by field", "sent per second of ticks", largestLines("field_bytes", fieldName), stack),
  ];
  const grid = (cards) => html("div", { class: "grid" }, ...cards);
  return [grid(all.filter((card) => card.querySelector("svg"))), grid(all.filter((card) => !card.querySelector("svg")))];
}

// `columns` maps each heading to its cells' class.
function table(columns, rows) {
  const classes = Object.values(columns);
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell, index) => html(tag, { class: classes[index] }, cell)));
  const body = html("tbody");
  for (const cells of rows) body.append(row("td", cells));
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, row("th", Object.keys(columns))), body));
}

const titled = (title, ...content) => html("section", { class: "card" }, html("h2", {}, title), ...content);

function fieldTable() {
  const fields = new Map();
  for (const series of [...ofKind("field_bytes"), ...ofKind("corrections")]) {
    fields.set(fieldName(series), { field_bytes: 0, corrections: 0, ...fields.get(fieldName(series)), [series.kind]: series.total });
  }
  const bytes = totalOf("field_bytes") || 1;
  const rows = [...fields].sort(([, a], [, b]) => b.field_bytes - a.field_bytes).map(([name, field]) =>
    [name, byteText(field.field_bytes), `${((100 * field.field_bytes) / bytes).toFixed(1)}%`, whole(field.corrections)]);
  const note = html("p", { class: "dim" }, "Upkeep is the coming and going of a type's entities, and the headers of their blocks.");
  return rows.length > 0 ? [titled("Fields", note, table({ Field: "words", Sent: "", Share: "", Corrections: "" }, rows))] : [];
}

function linkTable() {
  const rows = [...data.links].sort((a, b) => b.rtt_us - a.rtt_us).map((link) =>
    [machineName(link.machine), brief(scaled(link.rtt_us, 1000)), brief(scaled(link.peak_rtt_us, 1000)), brief(scaled(link.loss_permille, 10))]);
  return rows.length > 0 ? [titled("Links", table({ With: "words", "Mean ping, ms": "", "Worst, ms": "", "Loss, %": "" }, rows))] : [];
}

function eventList() {
  const counts = Object.entries(data.event_counts);
  const kinds = html("select", { "aria-label": "Kind of event" }, html("option", { value: "" }, "All kinds"),
    ...counts.map(([kind, count]) => html("option", { value: kind }, `${kind} (${whole(count)})`)));
  const list = html("div");
  kinds.onchange = view.onChange = () => {
    const events = eventsInView().filter((event) => ["", event.kind].includes(kinds.value));
    list.replaceChildren(table({ Time: "", Tick: "", Kind: "word", Message: "words" }, events.map((event) =>
      [clock(event.at), tickText(event.at), html("span", { class: toneOf(event.kind) }, event.kind), event.message])));
    list.querySelectorAll("tbody tr").forEach((row, index) => {
      const around = 15 * data.tick_rate;
      row.tabIndex = 0;
      row.onclick = () => zoom(events[index].at - around, events[index].at + around);
      row.onkeydown = (key) => key.key === "Enter" && row.click();
    });
  };
  const unlisted = sum(counts.map(([, count]) => count)) - data.events.length;
  const note = unlisted > 0 ? `${whole(unlisted)} later ones of the commonest kinds are left out` : "Click one to zoom to it";
  return html("section", { class: "card" }, html("div", { class: "heading" }, html("h2", {}, "Event log", html("small", {}, note)), kinds), list);
}

function tiles() {
  const pings = data.links.map((link) => link.rtt_us).filter((ping) => ping !== null);
  const figures = {
    Length: [clock(data.ticks), `${whole(data.ticks)} ticks`],
    Ping: pings.length > 0 ? [`${brief(sum(pings) / pings.length / 1000)} ms`, `at worst ${brief(largest(data.links.map((link) => link.peak_rtt_us)) / 1000)} ms`] : ["–", "no links"],
  };
  const counted = served ? { "Fields corrected": "corrections", "Late inputs": "late_inputs" } : { Rollbacks: "rollbacks", "Ticks stalled": "stalled" };
  for (const [name, kind] of Object.entries(counted)) figures[name] = [whole(totalOf(kind)), `${brief(perSecond(totalOf(kind)))} a second`];
  for (const [name, kind] of Object.entries({ Sent: "sent_bytes", Received: "received_bytes" })) {
    figures[name] = [`${byteText(perSecond(totalOf(kind)))}/s`, `${byteText(totalOf(kind))} in all`];
  }
  return html("div", { class: "tiles" }, ...Object.entries(figures).map(([name, [value, detail]]) =>
    html("div", { class: "card" }, html("span", { class: "dim" }, name), html("b", {}, value), html("small", {}, detail))));
}

function banners() {
  const desyncs = data.events.filter((event) => event.kind === "desync").slice(0, 3);
  const all = desyncs.map((event) => html("p", { class: "banner bad" }, `Desync at ${clock(event.at)}: ${event.message}`));
  if (data.cut_off) all.push(html("p", { class: "banner warn" }, "This recording was cut off, as by a crash. It is shown up to its last whole block."));
  return all;
}

document.title = `${data.game}: ${data.file}`;
document.body.append(
  html("h1", {}, data.game),
  html("p", { class: "dim" }, [data.file, `${data.mode} mode`, `${data.players} ${data.players === 1 ? "player" : "players"}`,
    `${data.tick_rate} ticks a second`, `recorded by ${machineName(data.machine)}`, data.ending].join(" · ")),
  ...banners(),
  tiles(),
  new Timeline().card,
  ...charts(),
  html("div", { class: "grid" }, ...fieldTable(), ...linkTable()),
  html("div", { class: "grid" }, eventList()),
  html("div", { class: "grid" }, ...(data.notes ? [titled("Notes", html("pre", {}, data.notes))] : [])));
window.onresize = () => zoom(view.from, view.to);
zoom(0, endTick);
