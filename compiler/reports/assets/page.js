// Unpacks the data, and draws each kernel's plots when it is first shown.

const MIN_VIEW_CYCLES = 10;

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function showLine(card, line) {
  card.querySelector(".chosen")?.classList.remove("chosen");
  const row = card.querySelector(`[data-line="${line}"]`);
  row.classList.add("chosen");
  row.scrollIntoView({ block: "center", inline: "start", behavior: "smooth" });
}

/** `kernels` has an entry for each report. Their timelines share one range, so that lengths compare. */
function drawSection(section, kernels) {
  const longest = Math.max(1, ...kernels.map((kernel) => kernel?.cycles ?? 0));
  const timelines = [];
  function zoom([from, to] = [0, longest]) {
    const width = Math.min(Math.max(to - from, MIN_VIEW_CYCLES), longest);
    const start = Math.max(0, Math.min(from, longest - width));
    return Promise.all(timelines.map((timeline) => timeline.show([start, start + width])));
  }
  const drawn = kernels.flatMap((kernel, side) => {
    if (!kernel) return [];
    const card = (name) => section.querySelector(`.${name}[data-side="${side}"]`);
    const show = (line) => showLine(card("ir"), line);
    for (const link of card("stalls").querySelectorAll("button")) link.onclick = () => show(link.value);
    if (kernel.tracks.length) timelines.push(new Timeline(card("timeline"), kernel, zoom, show));
    else sayInstead(card("timeline"), "The kernel does no work.");
    return [showBlocks(card("blocks"), kernel), showRoofline(card("roofline"), kernel.roofline, kernels[1 - side]?.roofline)];
  });
  onThemeChange(() => timelines.forEach((timeline) => timeline.show(timeline.view)));
  return Promise.all([...drawn, zoom()]);
}

const reports = await unpack(document.getElementById("data").textContent);
const sections = [...document.querySelectorAll("section")];
const tabs = [...document.querySelectorAll("[data-tab]")];

async function showKernel(index) {
  sections.forEach((section, each) => (section.hidden = each !== index));
  tabs.forEach((tab) => (tab.ariaPressed = Number(tab.dataset.tab) === index));
  if (sections[index].dataset.state) return;
  sections[index].dataset.state = "drawing";
  await drawSection(sections[index], reports.map((kernels) => kernels[index]));
  sections[index].dataset.state = "drawn";
}

tabs.forEach((tab) => (tab.onclick = () => showKernel(Number(tab.dataset.tab))));
if (sections.length) await showKernel(0);
