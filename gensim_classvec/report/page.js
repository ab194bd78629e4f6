"use strict";
// Users' words and labels reach the page only through textContent.
const { search, plots, colours } = JSON.parse(document.getElementById("data").textContent);
const { size, words } = search;
const NEIGHBOURS = 10;
const box = document.getElementById("search");
const rowOf = new Map(words.map((word, row) => [word, row]));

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

function nearest({ rows, bytes }, query, own) {
  const best = [], length = Math.hypot(...query) || 1;
  for (let at = 0; at < rows.length; at++) {
    let dot = 0, squares = 0;
    for (let k = 0, i = at * size; k < size; k++, i++) {
      dot += bytes[i] * query[k];
      squares += bytes[i] * bytes[i];
    }
    const cosine = dot / (length * Math.sqrt(squares || 1));
    if (rows[at] !== own && (best.length < NEIGHBOURS || cosine > best[NEIGHBOURS - 1].cosine)) {
      best.push({ word: words[rows[at]], cosine });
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

function card(table, index, row) {
  const at = table.rows.indexOf(row), uses = at < 0 ? 0 : table.uses[at];
  // A class without a row for the word has the general vector plus its own shift.
  const query = at >= 0 ? vectorAt(table, at) : table.shift && vectorAt(general, row).map((x, k) => x + table.shift[k]);
  const items = (query ? nearest(table, query, row) : []).map(({ word, cosine }) => {
    const item = element("li", "", wordButton(word), element("span", "", cosine.toFixed(2)));
    item.style.setProperty("--share", Math.max(cosine, 0));
    return item;
  });
  const note = uses ? `${uses.toLocaleString("en")} ${uses === 1 ? "use" : "uses"}` : at < 0 ? "rare or unused here" : "not used here";
  const made = element("div", uses ? "card" : "card unused", element("h3", "", table.label), element("p", "note", note),
                       element("ol", "", ...items));
  made.style.setProperty("--colour", colours[index % colours.length]);
  return made;
}

function show() {
  const typed = box.value.trim().normalize(), lower = typed.toLowerCase();
  const row = rowOf.get(box.value) ?? rowOf.get(typed) ?? rowOf.get(lower), found = row !== undefined;
  const like = typed && !found ? words.filter(word => word.toLowerCase().startsWith(lower)).slice(0, 8) : [];
  const message = !typed || found ? "" : `“${typed}” is not among the words.${like.length ? " Try:" : ""}`;
  document.getElementById("suggestions").replaceChildren(message, ...like.map(wordButton));
  document.getElementById("neighbours").replaceChildren(...(found ? tables.map((table, i) => card(table, i, row)) : []));
}

function look(word) {
  box.value = word;
  show();
  document.getElementById("neighbours-section").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

box.addEventListener("input", show);
document.addEventListener("click", ({ target }) => target.dataset?.word !== undefined && look(target.dataset.word));
box.value = box.dataset.first;
show();
for (const [name, { data, layout }] of Object.entries(plots)) {
  Plotly.newPlot(`plot-${name}`, data, layout, { responsive: true, displayModeBar: false })
    .then(plot => plot.on("plotly_click", ({ points }) => points[0].customdata && look(points[0].customdata)));
}
