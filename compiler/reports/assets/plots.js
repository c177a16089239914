// What the plots share.

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
/** A plot is drawn with the colours of the moment, so it must be drawn again when they change. */
const onThemeChange = (redraw) => matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });
const range = (length) => Array.from({ length }, (_, index) => index);

/** Plotly reads tags in its labels, and names come from the user's IR. */
const asText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const axis = (settings) => ({ gridcolor: colour("line"), zeroline: false, automargin: true, ...settings });

function draw(plot, traces, layout) {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("muted") };
  const common = {
    font,
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    showlegend: false,
    hovermode: "closest",
    margin: { l: 50, r: 10, t: 6, b: 38 },
    hoverlabel: { align: "left", bgcolor: colour("card"), bordercolor: colour("muted"), font: { ...font, color: colour("ink") } },
  };
  plot.style.height = `${layout.height}px`;
  return Plotly.react(plot, traces, { ...common, ...layout }, { displayModeBar: false, responsive: true, showTips: false });
}

function sayInstead(card, message) {
  card.querySelector(".controls")?.remove();
  Object.assign(card.querySelector(".plot"), { className: "muted", textContent: message });
}
