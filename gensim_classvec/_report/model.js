
const { search } = data, { size, words } = search;
const NEIGHBOURS = 10;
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

function card(table, index, row) {
  const at = table.rows.indexOf(row);
  const items = (at < 0 ? [] : nearest(table, vectorAt(table, at), row)).map(near =>
    bar(near.cosine, wordButton(near.word), element("small", "", `×${near.uses.toLocaleString("en")}`), element("span", "", near.cosine.toFixed(2))));
  const note = at >= 0 ? counted(table.uses[at], "use") : table.whole ? "not used here" : "rare or unused here";
  return coloured(index, element("div", "card", element("h3", "", table.label), element("p", "note", note), element("ol", "", ...items)));
}

function show() {
  const row = lookUp(rowOf, "is not among the words");
  byId("neighbours").replaceChildren(...(row === undefined ? [] : tables.map((table, index) => card(table, index, row))));
}

start();
