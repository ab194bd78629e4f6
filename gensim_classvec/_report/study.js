
const { found } = data;
const byWord = new Map(found.words.map(own => [own.word, own]));
const fixed = value => value.toFixed(2);

function verdict({ distance, low, high, p, q, between, levels, stands_out }) {
  if (distance === null) return "No two classes can be compared on it.";
  const [first, second] = between.map(at => found.labels[at]);
  const outcome = q > 0.05 ? "within chance" : stands_out ? `more than chance, and above the typical word's ${fixed(found.typical)}`
                                             : `more than chance, but not clearly above the typical word's ${fixed(found.typical)}`;
  const size = levels.length ? `The gap between ${first} and ${second} moves by ${fixed(distance)} from ${levels[0]} to ${levels[1]}`
                             : `Distance ${fixed(distance)} between ${first} and ${second}`;
  return `${size} (95% interval ${fixed(low)} to ${fixed(high)}); ` +
         `p = ${p.toPrecision(2)}, q = ${q.toPrecision(2)}. That is ${outcome}.`;
}

const quotation = ([before, word, after, source]) =>
  element("blockquote", "", before, element("mark", "", word), after, element("cite", "", source));

// A row for each class, so that two read as well as twelve.
function classRow(word, { at, quotations, neighbours, spread }, highest) {
  const uses = word.uses[at], rate = uses / (found.tokens[at] || 1);
  const counts = uses ? counted(uses, "use") + (found.grouped ? ` in ${counted(word.groups[at], "group")}` : "") : "not used here";
  const about = element("div", "", element("h3", "", found.labels[at]), element("p", "note", counts));
  if (uses) about.append(element("ul", "", bar(rate / highest, `${(rate * 1e4).toPrecision(2) * 1} in 10,000 tokens`)));
  if (spread?.length) about.append(element("p", "note", `Most in: ${spread.map(([group, n]) => `${group} (${n})`).join(", ")}`));
  const near = element("div", "");
  if (neighbours?.length) near.append(element("p", "chips", ...neighbours.map(wordButton)));
  else if (neighbours && uses) near.append(element("p", "note", "No word sets it apart."));
  return element("div", "class-row", about, near, element("div", "", ...quotations.map(quotation)));
}

function senseCard({ words, uses, example }, index) {
  return coloured(index, element("div", "card", element("h3", "", words.slice(0, 6).join(", ") || "No marking words"),
                                 element("p", "note", counted(uses, "use")), element("blockquote", "", example)));
}

function drawTrajectory({ distance, chance_high, step }) {
  const x = found.labels.map((_, at) => at);
  const ticktext = found.labels.map(label => label.replaceAll("&", "&amp;").replaceAll("<", "&lt;"));  // Plotly reads tags
  byId("step").textContent = "The distance from the first class that uses it." + (step ? ` The largest step is from ${step[0]} to ${step[1]}.` : "");
  Plotly.react("plot-trajectory", [
    { x, y: chance_high, name: "what chance gives, 95 times in 100", mode: "lines", fill: "tozeroy", fillcolor: "#e3e8ef", line: { width: 0 } },
    { x, y: distance, name: "observed", mode: "lines+markers", line: { color: data.colours[0] } },
  ].map(trace => ({ ...trace, connectgaps: true })), {
    height: 240, margin: { l: 40, r: 20, t: 10, b: 10 }, font: { family: "Helvetica, Arial, sans-serif" }, legend: { orientation: "h", y: 1.2 },
    xaxis: { tickvals: x, ticktext, automargin: true, zeroline: false }, yaxis: { rangemode: "tozero" },
  }, CONFIG);
}

function show() {
  const word = lookUp(byWord, "was not tested");
  byId("evidence").hidden = !word;
  byId("verdict").textContent = word ? verdict(word) : "";
  if (!word) return;
  const classes = word.figure || found.labels.length > 12 ? word.classes
                : found.labels.map((_, at) => word.classes.find(own => own.at === at) ?? { at, quotations: [] });
  const highest = Math.max(...word.uses.map((uses, at) => uses / (found.tokens[at] || 1)));
  byId("neighbours").replaceChildren(...classes.map(own => classRow(word, own, highest)));
  byId("senses").hidden = byId("axes").hidden = !word.figure;
  byId("brief").hidden = Boolean(word.figure);
  byId("trajectory").hidden = !word.trajectory;
  if (word.figure) {
    byId("sense-cards").replaceChildren(...word.senses.map(senseCard));
    Plotly.react("plot-senses", word.figure.data, word.figure.layout, CONFIG);
    word.axes.forEach((axis, at) => Plotly.react(`plot-axis${at}`, axis.data, axis.layout, CONFIG));
  }
  if (word.trajectory) drawTrajectory(word.trajectory);
}

byId("download").href = URL.createObjectURL(new Blob(["\ufeff", found.csv], { type: "text/csv" }));
start();
