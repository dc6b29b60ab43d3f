// The scatter plot.

const MARGIN = { left: 62, right: 12, top: 8, bottom: 46 };
const PLOT_COLOURS = { hidden: "#d5d8dc", matching: "#6f7680", ink: "#222" };
let axes, drag = null;

// An axis spans the batch's scores, and maps between scores and pixels.
function axis(trait, from, to) {
  const scores = faces.map((face) => face.scores[trait]);
  const least = Math.min(...scores), most = Math.max(...scores), pad = 0.05 * (most - least) || 0.5;
  const slope = (to - from) / (most - least + 2 * pad);
  const pixel = (score) => from + slope * (score - least + pad);
  return { trait, least, most, pixel, of: (face) => pixel(face.scores[trait]), score: (at) => least - pad + (at - from) / slope };
}

function correlation(first, second) {
  const mean = (value) => matching.reduce((sum, face) => sum + value(face.scores), 0) / matching.length;
  const [a, b] = [mean((s) => s[first]), mean((s) => s[second])];
  return mean((s) => (s[first] - a) * (s[second] - b)) / Math.sqrt(mean((s) => (s[first] - a) ** 2) * mean((s) => (s[second] - b) ** 2));
}

// Each condition's symbol is drawn once and then copied, which is quicker than setting it as text.
function stamp({ colour, symbol }, size) {
  const side = Math.ceil(size * devicePixelRatio), canvas = element("canvas", { width: side, height: side });
  const pen = Object.assign(canvas.getContext("2d"), { font: `${side}px sans-serif`, fillStyle: colour, strokeStyle: PLOT_COLOURS.ink });
  const box = pen.measureText(symbol);
  const corner = [side + box.actualBoundingBoxLeft - box.actualBoundingBoxRight, side + box.actualBoundingBoxAscent - box.actualBoundingBoxDescent];
  pen.strokeText(symbol, corner[0] / 2, corner[1] / 2);
  pen.fillText(symbol, corner[0] / 2, corner[1] / 2);
  return canvas;
}

function drawMarkers(pen, size) {
  const stamps = new Map([...new Set(selection.faces.values())].map((condition) => [condition, stamp(marker(condition), size)]));
  for (const [face, condition] of selection.faces) {
    pen.drawImage(stamps.get(condition), axes[0].of(face) - size / 2, axes[1].of(face) - size / 2, size, size);
  }
}

function drawPlot() {
  const canvas = $("plot"), { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  if (!faces.length) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const [x, y] = (axes = [axis(+$("x").value, left, right), axis(+$("y").value, bottom, top)]);
  const dots = (some, colour, size) => {
    pen.fillStyle = colour;
    for (const face of some) pen.fillRect(x.of(face) - size / 2, y.of(face) - size / 2, size, size);
  };
  const size = faces.length > 500 ? 2.5 : 5;
  dots(faces, PLOT_COLOURS.hidden, size);
  dots(matching, PLOT_COLOURS.matching, size);
  drawMarkers(pen, selection.faces.size > 200 ? 8 : 13);
  Object.assign(pen, { strokeStyle: PLOT_COLOURS.ink, fillStyle: PLOT_COLOURS.ink, font: "12px system-ui, sans-serif", textAlign: "center" });
  pen.strokeRect(left, top, right - left, bottom - top);
  if (described) pen.strokeRect(x.of(described) - 6, y.of(described) - 6, 12, 12);
  if (drag?.to) pen.strokeRect(...drag.from, drag.to[0] - drag.from[0], drag.to[1] - drag.from[1]);
  const annotate = ({ trait, least, most, pixel }, write, middle, lines) => {
    for (const score of [least, (least + most) / 2, most]) write(score.toFixed(digits(trait)), pixel(score), lines[0]);
    write(label(trait), middle, lines[1]);
    write(`← ${traits[trait].ends[0]}     ${traits[trait].ends[1]} →`, middle, lines[2]);
  };
  annotate(x, (text, at, line) => pen.fillText(text, at, bottom + line, right - left + 2 * MARGIN.right), (left + right) / 2, [13, 28, 42]);
  pen.rotate(-Math.PI / 2);
  annotate(y, (text, at, line) => pen.fillText(text, -at, left - line, bottom - top + 2 * MARGIN.top), (top + bottom) / 2, [6, 38, 22]);
  const r = matching.length > 2 ? correlation(x.trait, y.trait) : NaN;
  canvas.ariaLabel = `Scatter plot of ${label(y.trait)} against ${label(x.trait)}`;
  $("plot-caption").textContent = (Number.isFinite(r) ? `Among the faces that match, r = ${r.toFixed(2)}. ` : "") + "Click a dot to go to its face, or drag a box to filter.";
}

function onPlotRelease(event) {
  if (!drag) return;
  const from = drag.from, to = [event.offsetX, event.offsetY];
  drag = null;
  if (Math.hypot(to[0] - from[0], to[1] - from[1]) > 5) {
    return filterByBox(axes.map(({ trait, score }, side) => ({ trait, limits: [score(from[side]), score(to[side])].sort((a, b) => a - b) })));
  }
  const distances = matching.map((face) => Math.hypot(axes[0].of(face) - to[0], axes[1].of(face) - to[1]));
  moveTo(distances.indexOf(Math.min(...distances)), true);
}

$("x").onchange = $("y").onchange = window.onresize = drawPlot;
$("plot").onpointerdown = (event) => {
  drag = faces.length ? { from: [event.offsetX, event.offsetY] } : null;
  $("plot").setPointerCapture(event.pointerId);
};
$("plot").onpointermove = (event) => {
  if (!drag) return;
  drag.to = [event.offsetX, event.offsetY];
  drawPlot();
};
$("plot").onpointerup = onPlotRelease;
