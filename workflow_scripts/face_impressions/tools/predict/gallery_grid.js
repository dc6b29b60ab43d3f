// The grid of cards.

// Only one page of cards exists at a time, which keeps thousands of faces quick.
const PAGE = 120;
let current = 0; // the place in `matching` of the face in focus

const pageStart = () => current - (current % PAGE);
const cardName = (face) => face.file.split("/").pop() + (face.face > 1 ? `, face ${face.face}` : "");

function card(face, place) {
  const scores = traitsInView().map((trait) =>
    element("span", { className: "score" }, label(trait), element("span", {}, face.scores[trait].toFixed(digits(trait)))));
  const button = element("button", { title: face.file },
    element("img", { src: face.picture, alt: "" }), element("mark"), element("b", {}, cardName(face)),
    ...scores, element("i", {}, face.doubt && `unusual: ${face.doubt}`));
  button.onfocus = () => moveTo(place);
  button.onpointermove = () => drawDetail(face);
  button.onclick = () => {
    toggle(face);
    moveTo(place);
  };
  return button;
}

function drawGrid() {
  const start = pageStart(), pages = Math.max(1, Math.ceil(matching.length / PAGE));
  $("grid").replaceChildren(...matching.slice(start, start + PAGE).map((face, index) => card(face, start + index)));
  if (!matching.length) $("grid").append("No face matches.");
  $("page").textContent = `Page ${start / PAGE + 1} of ${pages}`;
  $("previous").disabled = !start;
  $("next").disabled = start + PAGE >= matching.length;
  drawState();
}

function drawState() {
  [...$("grid").children].forEach((button, index) => {
    const place = pageStart() + index, condition = selection.faces.get(matching[place]);
    button.tabIndex = place === current ? 0 : -1; // the grid is one stop for the Tab key
    button.ariaPressed = condition !== undefined;
    button.style.borderColor = condition === undefined ? "" : marker(condition).colour;
    button.querySelector("mark").replaceChildren(condition === undefined ? "" : conditionTag(condition));
  });
  $("counts").textContent = `${count(matching.length)} of ${count(faces.length)} faces match. ${count(selection.faces.size)} selected.`;
  drawSelection();
  described = null;
  drawDetail(matching[current]);
}

function moveTo(place, focus = false) {
  const start = pageStart();
  current = Math.max(0, Math.min(place, matching.length - 1));
  pageStart() === start ? drawState() : drawGrid();
  if (focus) $("grid").children[current % PAGE]?.focus();
}

function onGridKey(event) {
  const columns = getComputedStyle($("grid")).gridTemplateColumns.split(" ").length;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, PageUp: -PAGE, PageDown: PAGE, Home: -Infinity, End: Infinity };
  if (event.key in steps && !event.altKey && !event.metaKey) {
    event.preventDefault();
    moveTo(current + steps[event.key], true);
  }
}

$("previous").onclick = () => moveTo(pageStart() - PAGE, true);
$("next").onclick = () => moveTo(pageStart() + PAGE, true);
$("grid").onkeydown = onGridKey;
$("grid").onpointerleave = () => drawDetail(matching[current]);
// The bar stays on top of the grid, and must not hide the card in focus.
new ResizeObserver(() => $("grid").style.setProperty("--bar", `${$("choosing").offsetHeight}px`)).observe($("choosing"));
