// The kernel against the chip's limits, once for each level of memory. A second kernel shows as hollow points.

const LEVEL_COLOURS = { HBM: "M", L2: "MTE2" };

function showRoofline(card, roofline, other) {
  if (!roofline) return sayInstead(card, "The kernel has no Mmad, and so no roofline.");
  onThemeChange(() => drawRoofline(card, roofline, other));
  return drawRoofline(card, roofline, other);
}

function drawRoofline(card, roofline, other) {
  const both = [roofline, other].filter(Boolean);
  const ridges = both.flatMap(({ peak, bandwidths }) => Object.values(bandwidths).map((bandwidth) => peak / bandwidth));
  const intensities = [...ridges, ...both.flatMap((each) => Object.values(each.intensities))];
  const [left, right] = [Math.min(...intensities) / 6, Math.max(...intensities) * 4];
  const lowest = Math.min(...both.map((each) => Math.min(each.achieved / 2, left * each.bandwidths.HBM)));

  const roofs = Object.entries(roofline.bandwidths).map(([level, bandwidth]) => ({
    name: `${level}, ${number(bandwidth, 2)} TB/s`,
    mode: "lines",
    x: [left, roofline.peak / bandwidth],
    y: [left * bandwidth, roofline.peak],
    line: { color: colour(LEVEL_COLOURS[level]), width: 2 },
    hoverinfo: "name",
  }));
  const ceiling = {
    name: `cube, ${number(roofline.peak)} TOP/s`,
    mode: "lines",
    x: [Math.min(...roofs.map((roof) => roof.x[1])), right],
    y: [roofline.peak, roofline.peak],
    line: { color: colour("ink"), width: 2 },
    hoverinfo: "name",
  };
  const points = both.map((each) => ({
    name: each === roofline ? `this kernel, ${number(each.achieved, each.achieved < 10 ? 3 : 0)} TOP/s` : "the other schedule",
    mode: each === roofline ? "markers+text" : "markers",
    // With few L2 hits the two points coincide, so their labels point away from each other.
    textposition: Object.values(each.intensities).map((intensity, nth, all) => (nth === all.lastIndexOf(Math.min(...all)) ? "middle left" : "middle right")),
    x: Object.values(each.intensities),
    y: Object.values(each.intensities).map(() => each.achieved),
    text: Object.keys(each.intensities).map((level) => `\u2002${level}\u2002`),
    marker: {
      size: [15, 9],
      opacity: 1,
      symbol: each === roofline ? "circle" : "circle-open",
      color: Object.keys(each.intensities).map((level) => colour(LEVEL_COLOURS[level])),
    },
    hovertemplate: "%{y:.4~r} TOP/s<br>%{x:.4~r} operations per byte of %{text}<extra></extra>",
  }));
  const side = (text, limits) => axis({ type: "log", title: { text, standoff: 4 }, range: limits.map(Math.log10), dtick: limits[1] / limits[0] > 1000 ? 1 : "D2", minorloglabels: "complete", tickformat: ",~r" });
  return draw(card.querySelector(".plot"), [...roofs, ceiling, ...points], {
    height: MAP_HEIGHT + 44,
    showlegend: true,
    legend: { bgcolor: "transparent", orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: side("operations per byte", [left, right]),
    yaxis: side("TOP/s, with the launch", [lowest, Math.max(...both.map((each) => each.peak)) * 1.6]),
  });
}
