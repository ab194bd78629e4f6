"use strict";
// Users' words and labels reach the page only through textContent.
const { search, plots, colours, found } = JSON.parse(document.getElementById("data").textContent);
const { size, words } = search;
const NEIGHBOURS = 10;
const box = document.getElementById("search");
const rowOf = new Map(words.map((word, row) => [word, row]));

const rankOf = new Map((found?.words ?? []).map(({ word }, rank) => [word, rank]));
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const CONFIG = { responsive: true, displayModeBar: false };

function decode(text, Kind) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Kind(bytes.buffer);
}

function unpack(table) {
  return { ...table, rows: decode(table.rows, Int32Array), uses: decode(table.uses, Float32Array),
           bytes: decode(table.bytes, Int8Array), scales: decode(table.scales, Float32Array) };
}

const general = unpack(search.general);
const tables = search.classes.length ? search.classes.map(unpack) : [general];
const vectorAt = (table, at) => Float32Array.from(table.bytes.subarray(at * size, (at + 1) * size), x => x * table.scales[at]);

function nearest({ rows, bytes, uses }, query, own) {
  const best = [], length = Math.hypot(...query) || 1;
  for (let at = 0; at < rows.length; at++) {
    let dot = 0, squares = 0;
    for (let k = 0, i = at * size; k < size; k++, i++) {
      dot += bytes[i] * query[k];
      squares += bytes[i] * bytes[i];
    }
    const cosine = dot / (length * Math.sqrt(squares || 1));
    if (rows[at] !== own && (best.length < NEIGHBOURS || cosine > best[NEIGHBOURS - 1].cosine)) {
      best.push({ word: words[rows[at]], cosine, uses: uses[at] });
      best.sort((a, b) => b.cosine - a.cosine).splice(NEIGHBOURS);
    }
  }
  return best;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function wordButton(word) {
  const button = element("button", "word", word);
  button.dataset.word = word;
  return button;
}

function bar(share, ...children) {
  const item = element("li", "", ...children);
  item.style.setProperty("--share", Math.max(share, 0));
  return item;
}

// The tokens were joined by spaces.
const tidy = text => text.replace(/ ([.,;:!?)%])/g, "$1").replace(/([($]) /g, "$1");

function quotation(word, { before, after, group, row }) {
  return element("blockquote", "", tidy(`${before} `), element("mark", "", word), tidy(` ${after}`),
                 element("cite", "", `${group === null ? "" : `${group}, `}row ${row + 1}`));
}

function card(label, word, own) {
  const index = tables.findIndex(table => table.label === label), table = tables[index], row = rowOf.get(word);
  const at = table ? table.rows.indexOf(row) : -1, uses = own?.uses ?? (at < 0 ? 0 : table.uses[at]);
  const items = (at < 0 ? [] : nearest(table, vectorAt(table, at), row)).map(near =>
    bar(near.cosine, wordButton(near.word), element("small", "", `×${near.uses.toLocaleString("en")}`), element("span", "", near.cosine.toFixed(2))));
  const note = uses ? counted(uses, "use") + (own ? ` in ${counted(own.groups, "group")}` : "")
                    : table?.whole ? "not used here" : "rare or unused here";
  const made = element("div", "card", element("h3", "", label), element("p", "note", note), element("ol", "", ...items));
  if (own?.uses) made.append(element("h4", "", "Typical uses"), ...own.quotations.map(each => quotation(word, each)));
  if (own?.uses && own.quotations[0]?.group !== null) {
    const groups = own.spread.map(([group, n]) => bar(n / uses, group, element("span", "", `${n} of ${uses}`)));
    made.append(element("h4", "", "The groups that use it most"), element("ul", "", ...groups));
  }
  made.style.setProperty("--colour", colours[Math.max(index, 0) % colours.length]);
  return made;
}

function verdict({ distance, p, q, between }, opened) {
  if (distance === null) return "Only one class uses it.";
  const numbers = `Distance ${distance.toFixed(2)} between ${between[0][0]} and ${between[1][0]}; p = ${p.toPrecision(2)}, q = ${q.toPrecision(2)}.`;
  const more = q > 0.05 || opened ? "" : ` Only the first ${found.evidence.length} words have examples here: ask for it with --words.`;
  return `${numbers} That is ${q > 0.05 ? "within" : "more than"} chance.${more}`;
}

function drawTrajectory({ distance, chance, chance_high, step }) {
  const x = found.labels.map((_, at) => at), grey = "#8792a2";
  const ticktext = found.labels.map(label => label.replaceAll("&", "&amp;").replaceAll("<", "&lt;"));  // Plotly reads tags
  document.getElementById("step").textContent = "The distance from the first class that uses it." +
    (step ? ` The largest step is from ${step[0]} to ${step[1]}.` : "");
  Plotly.react("plot-trajectory", [
    { x, y: chance_high, name: "shuffled, 95th percentile", mode: "lines", fill: "tozeroy", fillcolor: "#eef1f5", line: { width: 0 } },
    { x, y: chance, name: "shuffled, mean", mode: "lines", line: { color: grey, dash: "dot" } },
    { x, y: distance, name: "observed", mode: "lines+markers", line: { color: colours[0] } },
  ].map(trace => ({ ...trace, connectgaps: true })), {
    height: 260, margin: { l: 40, r: 10, t: 10, b: 10 }, font: { family: "system-ui, sans-serif" }, legend: { orientation: "h", y: 1.15 },
    xaxis: { tickvals: x, ticktext, automargin: true, zeroline: false }, yaxis: { rangemode: "tozero" },
  }, CONFIG);
}

function show() {
  const typed = box.value.trim().normalize(), lower = typed.toLowerCase();
  const word = [box.value, typed, lower].find(word => rowOf.has(word) || rankOf.has(word)), known = word !== undefined;
  const like = typed && !known ? words.filter(word => word.toLowerCase().startsWith(lower)).slice(0, 8) : [];
  const message = !typed || known ? "" : `“${typed}” is not among the words.${like.length ? " Try:" : ""}`;
  document.getElementById("suggestions").replaceChildren(message, ...like.map(wordButton));

  const rank = rankOf.get(word), evidence = found?.evidence[rank], labels = found?.labels ?? tables.map(table => table.label);
  const cards = evidence?.classes.map(own => card(own.label, word, own)) ?? (known ? labels.map(label => card(label, word)) : []);
  document.getElementById("neighbours").replaceChildren(...cards);
  document.getElementById("neighbours").classList.toggle("evidence", Boolean(evidence));
  document.getElementById("verdict").textContent =
    rank !== undefined ? verdict(found.words[rank], evidence) : found && known ? "It was not tested." : "";
  document.getElementById("trajectory").hidden = !evidence;
  if (evidence) drawTrajectory(evidence);
}

function look(word) {
  box.value = word;
  show();
  document.getElementById("neighbours-section").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

box.addEventListener("input", show);
document.addEventListener("click", ({ target }) => target.dataset?.word !== undefined && look(target.dataset.word));
if (found) document.getElementById("download").href = URL.createObjectURL(new Blob(["\ufeff", found.csv], { type: "text/csv" }));
box.value = box.dataset.first;
show();
for (const [name, { data, layout }] of Object.entries(plots)) {
  Plotly.newPlot(`plot-${name}`, data, layout, CONFIG)
    .then(plot => plot.on("plotly_click", ({ points }) => points[0].customdata && look(points[0].customdata)));
}
