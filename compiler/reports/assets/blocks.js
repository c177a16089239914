// A matrix, with each part in the colour of the core that wrote it.

const UNWRITTEN = -1;
const HUES = 24;
const MAP_HEIGHT = 330;
const NUMBER_SIZE = [16, 9]; // Pixels that a cell needs to hold its core's number.

/** Steps of the golden angle keep neighbouring cores apart in hue. */
const CORE_COLOURS = range(HUES).map((core) => [core / (HUES - 1), `hsl(${Math.round(core * 137.5 + 215) % 360}, 62%, ${core % 2 ? 80 : 71}%)`]);
const ORDER_COLOURS = [[0, "#fdf3c4"], [0.35, "#a5dfc0"], [0.7, "#74b3e8"], [1, "#a98be0"]];

function showBlocks(card, maps) {
  if (!maps.length) return sayInstead(card, "The kernel writes nothing to GM, or too many lines to map.");
  const [plot, buffer, by] = [".plot", ".buffer-name", ".colour"].map((selector) => card.querySelector(selector));
  const writers = (map) => [...new Set(map.is_vector.flatMap((line, row) => line.filter((_, col) => map.core[row][col] !== UNWRITTEN)))].map((isVector) => (isVector ? "vector" : "cube")).join(" and ");
  buffer.append(...maps.map((map) => new Option(`${map.name}${map.is_workspace ? " (workspace)" : ""}, by ${writers(map)} cores`)));
  // With many blocks to a core, their order shows the swizzle, and the cores' colours are only noise.
  if (maps[0].order.flat().some((order) => order > 3)) by.value = "order";
  buffer.onchange = by.onchange = () => drawMap(plot, maps[buffer.selectedIndex], by.value === "core");
  return by.onchange();
}

function drawMap(plot, map, byCore) {
  const cells = (value) => map.core.map((line, row) => line.map((core, col) => (core === UNWRITTEN ? null : value(core, row, col))));
  const span = (edges, index) => `${number(edges[index])} to ${number(edges[index + 1] - 1)}`;
  const [rows, cols] = [map.core.length, map.core[0].length];
  const isRoomy = plot.clientWidth / cols > NUMBER_SIZE[0] && MAP_HEIGHT / rows > NUMBER_SIZE[1];
  const trace = {
    type: "heatmap",
    x: map.col_edges,
    y: map.row_edges,
    z: cells((core, row, col) => (byCore ? core % HUES : map.order[row][col])),
    ...(byCore ? { zmin: 0, zmax: HUES - 1, colorscale: CORE_COLOURS } : { colorscale: ORDER_COLOURS }),
    showscale: false,
    ...(isRoomy && { xgap: 1, ygap: 1, text: cells(String).map((line) => line.map((core) => core ?? "")), texttemplate: "%{text}" }),
    textfont: { size: MAP_HEIGHT / rows > 18 ? 12 : 8, color: "#1b2230" },
    hoverongaps: false,
    hoverinfo: "text",
    hovertext: cells(
      (core, row, col) =>
        `<b>${map.is_vector[row][col] ? "vector" : "cube"} ${core}</b>, its write ${map.order[row][col] + 1}` +
        `<br>rows ${span(map.row_edges, row)}<br>columns ${span(map.col_edges, col)}`,
    ),
  };
  const side = (text, limits) => axis({ title: { text, standoff: 4 }, range: limits, showgrid: false, tickformat: ",d", ticklabeloverflow: "allow" });
  const layout = { xaxis: side("column", [0, map.col_edges.at(-1)]), yaxis: side("row", [map.row_edges.at(-1), 0]) };
  return draw(plot, [trace], { height: MAP_HEIGHT + 44, ...layout });
}
