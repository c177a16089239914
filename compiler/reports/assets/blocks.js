// A matrix, with each part in the colour of the core that wrote it.

const UNWRITTEN = -1;
const HUES = 24;
const MAP_HEIGHT = 330;
const TALLEST_MAP = 580;
const NUMBER_SIZE = [18, 12]; // Pixels that a cell needs to hold its core's number.

/** Steps of the golden angle keep neighbouring cores apart in hue. */
const CORE_COLOURS = range(HUES).map((core) => [core / (HUES - 1), `hsl(${Math.round(core * 137.5 + 215) % 360}, 62%, ${core % 2 ? 80 : 71}%)`]);
const ORDER_COLOURS = [[0, "#fdf3c4"], [0.35, "#a5dfc0"], [0.7, "#74b3e8"], [1, "#a98be0"]];

function showBlocks(card, { maps, block }) {
  if (!maps.length) return sayInstead(card, "The kernel writes nothing to GM, or too many lines to map.");
  const [plot, buffer, by, hint] = [".plot", ".buffer-name", ".colour", ".hint"].map((selector) => card.querySelector(selector));
  const writers = (map) => [...new Set(map.is_vector.flatMap((line, row) => line.filter((_, col) => map.core[row][col] !== UNWRITTEN)))].map((isVector) => (isVector ? "vector" : "cube")).join(" and ");
  buffer.append(...maps.map((map) => new Option(`${map.name}${map.is_workspace ? " (workspace)" : ""}, by ${writers(map)} cores`)));
  // With many blocks to a core, their order shows the swizzle, and the cores' colours are only noise.
  if (maps[0].shape[0] === 1 && maps[0].order.flat().some((order) => order > 3)) by.value = "order";
  function redraw() {
    const map = maps[buffer.selectedIndex];
    // Vector cores write only their share of a block, so the cube cores' blocks are drawn over theirs.
    const cubeBlock = !map.is_workspace && map.is_vector.flat().includes(true) ? block : null;
    hint.textContent = caption(map, cubeBlock);
    return drawMap(plot, map, by.value === "core", cubeBlock);
  }
  buffer.onchange = by.onchange = redraw;
  onThemeChange(redraw);
  return redraw();
}

function caption({ shape: [batch, rows, cols], row_edges, col_edges, writers, is_workspace }, cubeBlock) {
  const [down, across] = [row_edges.at(-1), col_edges.at(-1)];
  const isCut = down < batch * rows || across < cols;
  const areWhole = down % rows === 0 && across === cols;
  const shown = areWhole ? `the first ${number(down / rows)} of ${number(batch)} matrices` : `the first ${number(down)} rows and ${number(across)} columns`;
  return [
    `${number(writers)} ${writers === 1 ? "core writes" : "cores write"} ${batch > 1 ? `${number(batch)} matrices of ` : ""}${number(rows)}×${number(cols)}.`,
    isCut && `The map shows ${shown}.`,
    is_workspace && "Its rows and columns are those of the workspace, not of the result.",
    cubeBlock && `Lines mark the cube cores' blocks of ${cubeBlock.join("×")}, whose writing the vector cores share.`,
  ].filter(Boolean).join(" ");
}

/** Where a cell lies, in its own matrix. */
function place({ shape: [batch, height], row_edges, col_edges }, row, col, cubeBlock) {
  const span = (from, to) => `${number(from)} to ${number(to - 1)}`;
  const [matrix, lastMatrix] = [row_edges[row], row_edges[row + 1] - 1].map((edge) => Math.floor(edge / height));
  const columns = `columns ${span(col_edges[col], col_edges[col + 1])}`;
  if (matrix !== lastMatrix) return `matrices ${span(matrix, lastMatrix + 1)}<br>${columns}`;
  const [top, bottom] = [row_edges[row], row_edges[row + 1]].map((edge) => edge - matrix * height);
  const lines = [batch > 1 && `matrix ${number(matrix)}`, `rows ${span(top, bottom)}`, columns];
  if (cubeBlock) {
    const first = top - (top % cubeBlock[0]);
    if (bottom <= first + cubeBlock[0]) lines.push(`in a cube core's block of rows ${span(first, Math.min(first + cubeBlock[0], height))}`);
  }
  return lines.filter(Boolean).join("<br>");
}

function blockLines({ shape: [, height], row_edges, col_edges }, [blockRows, blockCols]) {
  const [down, across] = [row_edges.at(-1), col_edges.at(-1)];
  const line = { color: "#1b2230", width: 1.5 };
  const rows = row_edges.filter((edge) => (edge % height) % blockRows === 0);
  const cols = col_edges.filter((edge) => edge % blockCols === 0);
  return [...rows.map((y) => ({ type: "line", line, x0: 0, x1: across, y0: y, y1: y })), ...cols.map((x) => ({ type: "line", line, x0: x, x1: x, y0: 0, y1: down }))];
}

function drawMap(plot, map, byCore, cubeBlock) {
  const cells = (value) => map.core.map((line, row) => line.map((core, col) => (core === UNWRITTEN ? null : value(core, row, col))));
  const [rows, cols] = [map.core.length, map.core[0].length];
  const height = Math.min(Math.max(MAP_HEIGHT, rows * NUMBER_SIZE[1]), TALLEST_MAP);
  const isRoomy = plot.clientWidth / cols > NUMBER_SIZE[0] && height / rows >= NUMBER_SIZE[1];
  const trace = {
    type: "heatmap",
    x: map.col_edges,
    y: map.row_edges,
    z: cells((core, row, col) => (byCore ? core % HUES : map.order[row][col])),
    ...(byCore ? { zmin: 0, zmax: HUES - 1, colorscale: CORE_COLOURS } : { colorscale: ORDER_COLOURS }),
    showscale: false,
    ...(isRoomy && { xgap: 1, ygap: 1, text: cells(String).map((line) => line.map((core) => core ?? "")), texttemplate: "%{text}" }),
    textfont: { size: height / rows > 18 ? 12 : 10, color: "#1b2230" },
    hoverongaps: false,
    hoverinfo: "text",
    hovertext: cells((core, row, col) => `<b>${map.is_vector[row][col] ? "vector" : "cube"} ${core}</b>, its block ${map.order[row][col] + 1}<br>${place(map, row, col, cubeBlock)}`),
  };
  const side = (text, limits, more) => axis({ title: { text, standoff: 4 }, range: limits, showgrid: false, dtick: Math.max(...limits) < 10 ? 1 : undefined, tickformat: ",d", ticklabeloverflow: "allow", ...more });
  const [batch, matrixRows] = map.shape;
  const matrices = Math.floor(map.row_edges.at(-1) / matrixRows);
  const labelled = range(matrices).filter((matrix) => matrix % Math.ceil(matrices / 12) === 0);
  const byMatrix = batch > 1 && matrices > 1 && { tickvals: labelled.map((matrix) => (matrix + 0.5) * matrixRows), ticktext: labelled };
  return draw(plot, [trace], {
    height: height + 44,
    shapes: cubeBlock ? blockLines(map, cubeBlock) : [],
    xaxis: side("column", [0, map.col_edges.at(-1)]),
    yaxis: side(byMatrix ? "matrix" : "row", [map.row_edges.at(-1), 0], byMatrix),
  });
}
