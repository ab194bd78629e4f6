"use strict";
// What both kinds of page share. Users' words and labels reach the page only through textContent.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent), box = byId("search");
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const CONFIG = { responsive: true, displayModeBar: false };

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

function coloured(index, made) {
  made.style.setProperty("--colour", data.colours[index % data.colours.length]);
  return made;
}

// What the map has for the word that was typed. If it has nothing, words that start alike are offered.
function lookUp(map, absent) {
  const typed = box.value.trim().normalize(), lower = typed.toLowerCase();
  const word = [box.value, typed, lower].find(word => map.has(word)), known = word !== undefined;
  const like = typed && !known ? [...map.keys()].filter(word => word.toLowerCase().startsWith(lower)).slice(0, 8) : [];
  const message = !typed || known ? "" : `“${typed}” ${absent}.${like.length ? " Try:" : ""}`;
  byId("suggestions").replaceChildren(message, ...like.map(wordButton));
  return map.get(word);
}

function look(word) {
  box.value = word;
  show();
  byId("word-section").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

function save(name) {
  const plot = byId(`plot-${name}`), filename = name in data.plots ? name : `${box.value.replace(/[^\p{L}\p{N}]+/gu, "_")}-${name}`;
  Plotly.downloadImage(plot, { format: "svg", filename, width: plot.clientWidth, height: plot.clientHeight });
}

function start() {
  box.addEventListener("input", show);
  document.addEventListener("click", ({ target }) => {
    if (target.dataset?.word !== undefined) look(target.dataset.word);
    if (target.dataset?.save) save(target.dataset.save);
  });
  box.value = box.dataset.first;
  show();
  for (const [name, { data: traces, layout }] of Object.entries(data.plots)) {
    Plotly.newPlot(`plot-${name}`, traces, layout, CONFIG)
      .then(plot => plot.on("plotly_click", ({ points }) => points[0].customdata && look(points[0].customdata)));
  }
}
