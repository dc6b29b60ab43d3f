// Which faces and traits are shown, and in what order.

const filters = new Set(); // each has a trait, inputs for its limits, a row, and whether it was dragged
const traitBoxes = traits.map((_, trait) => element("input", { type: "checkbox", checked: core.includes(trait) }));
let matching = [];

function traitsInView() {
  const ticked = [...new Set([...core, ...traits.keys()])].filter((trait) => traitBoxes[trait].checked);
  const sorted = $("sort").value ? [+$("sort").value] : [];
  return [...new Set([...ticked, ...sorted, ...[...filters].map((filter) => filter.trait)])];
}

// The value of the control "Show" that stands for one condition.
const showValue = (condition) => `condition ${condition}`;

function isShown(face, show) {
  if (show === "all") return true;
  if (!selection.faces.has(face)) return show === "unselected";
  return show === "selected" || show === showValue(selection.faces.get(face));
}

function refresh() {
  const text = $("search").value.toLowerCase(), trait = $("sort").value, order = +$("order").value;
  const show = $("show").value, hideUnusual = $("only-ok").checked;
  matching = faces.filter((face) => isShown(face, show) && !(hideUnusual && face.doubt) && face.file.toLowerCase().includes(text));
  for (const filter of filters) {
    // An empty input gives NaN, which excludes nothing.
    const [low, high] = filter.inputs.map((input) => input.valueAsNumber);
    matching = matching.filter(({ scores }) => !(scores[filter.trait] < low || scores[filter.trait] > high));
  }
  // The sort is stable, so equal scores keep the order of their files.
  if (trait) matching.sort((a, b) => order * (a.scores[trait] - b.scores[trait]));
  $("order").disabled = !trait;
  current = 0;
  drawGrid();
}

function addFilter(trait, limits = ["", ""], dragged = false) {
  const { scale, ends } = traits[trait];
  const inputs = ["lowest", "highest"].map((end, side) => element("input", {
    type: "number", step: "any", autocomplete: "off", value: limits[side], placeholder: scale[side], ariaLabel: `${end} ${label(trait)}`,
  }));
  const remove = element("button", { ariaLabel: `Remove the filter on ${label(trait)}` }, "Remove");
  const meaning = `${scale[0]} is ${ends[0]}, and ${scale[1]} is ${ends[1]}`;
  const note = element("small", {}, dragged ? "the box on the plot" : meaning);
  const row = element("div", { className: "bar" }, `${label(trait)} from`, inputs[0], "to", inputs[1], remove, note);
  const filter = { trait, inputs, row, dragged };
  row.oninput = () => {
    filter.dragged = false;
    note.textContent = meaning;
    refresh();
  };
  remove.onclick = () => {
    removeFilter(filter);
    $("filter-trait").focus();
    refresh();
  };
  filters.add(filter);
  $("filters").append(row);
  return filter;
}

function removeFilter(filter) {
  filters.delete(filter);
  filter.row.remove();
}

// A box has filters of its own, so it narrows the typed ones, and replaces only an earlier box.
function filterByBox(sides) {
  for (const filter of filters) {
    if (filter.dragged && sides.some(({ trait }) => trait === filter.trait)) removeFilter(filter);
  }
  for (const { trait, limits } of sides) addFilter(trait, limits.map((limit) => limit.toFixed(digits(trait))), true);
  refresh();
}

$("shown").append(...traitBoxes.map((box, trait) => element("label", {}, box, ` ${label(trait)}`)));
$("shown").onchange = () => drawGrid();
for (const id of ["sort", "order", "show", "only-ok"]) $(id).onchange = refresh;
$("search").oninput = refresh;
$("add-filter").onclick = () => {
  const trait = +$("filter-trait").value;
  const typed = [...filters].find((filter) => filter.trait === trait && !filter.dragged);
  (typed ?? addFilter(trait)).inputs[0].focus();
  refresh();
};
