// The selected faces, the colours of their conditions, and undoing.

// Seven of Okabe and Ito's colours, then five that stay as far apart under colour blindness.
const CONDITION_COLOURS = [
  "#d55e00", "#0072b2", "#009e73", "#f0e442", "#cc79a7", "#56b4e9",
  "#e69f00", "#9900ff", "#773311", "#99dd77", "#4422aa", "#663366",
];
const CONDITION_SYMBOLS = ["●", "▲", "◆", "■", "▼"];
const UNDO_STEPS = 100;

// A selection is replaced, never changed. `faces` maps each face to its condition, which may be
// blank. A condition's place in `legend` gives its colour, and a free place is null.
let selection = { faces: new Map(), legend: [] };
const undoSteps = [], redoSteps = [];

const conditionName = (condition) => condition || "no condition";
const typedCondition = () => $("condition").value.trim();

function marker(condition) {
  if (!condition) return { colour: "#222", symbol: "○" };
  const place = selection.legend.indexOf(condition);
  return { colour: CONDITION_COLOURS[place % CONDITION_COLOURS.length], symbol: CONDITION_SYMBOLS[place % CONDITION_SYMBOLS.length] };
}

function conditionTag(condition, suffix = "") {
  const { colour, symbol } = marker(condition);
  const swatch = element("span", { className: "swatch", ariaHidden: true, style: `color: ${colour}` }, symbol);
  return element("span", { className: "tag" }, swatch, ` ${conditionName(condition)}${suffix}`);
}

// A condition keeps its colour for as long as it has a face.
function legendFor(chosen, earlier) {
  const conditions = new Set(chosen.values());
  const legend = earlier.map((condition) => (conditions.has(condition) ? condition : null));
  for (const condition of conditions) {
    if (condition && !legend.includes(condition)) legend[legend.includes(null) ? legend.indexOf(null) : legend.length] = condition;
  }
  return legend;
}

function select(chosen, action) {
  const isSame = chosen.size === selection.faces.size && [...chosen].every(([face, condition]) => selection.faces.get(face) === condition);
  if (isSame) return;
  undoSteps.push({ selection, action });
  if (undoSteps.length > UNDO_STEPS) undoSteps.shift();
  redoSteps.length = 0;
  selection = { faces: chosen, legend: legendFor(chosen, selection.legend) };
}

const announce = (message) => ($("message").textContent = message);

function showBulkChange(message) {
  announce(message);
  $("show").value === "all" ? drawState() : refresh();
}

function toggle(face) {
  const chosen = new Map(selection.faces);
  if (!chosen.delete(face)) chosen.set(face, typedCondition());
  select(chosen, `the click on ${cardName(face)}`);
  announce("");
}

function selectAll() {
  const condition = typedCondition(), before = selection.faces;
  // An empty field wipes no condition.
  const changed = matching.filter((face) => !before.has(face) || (condition && before.get(face) !== condition));
  const moved = changed.filter((face) => before.has(face));
  const origins = [...new Set(moved.map((face) => conditionName(before.get(face))))].join(", ");
  select(new Map([...before, ...changed.map((face) => [face, condition])]), "selecting all that match");
  const added = `Added ${counted(changed.length - moved.length, "face")} ${condition ? `to ${condition}` : "with no condition"}`;
  showBulkChange(moved.length ? `${added}, and moved ${count(moved.length)} there from ${origins}.` : `${added}.`);
}

function clearSelection() {
  const size = selection.faces.size;
  select(new Map(), "clearing the selection");
  showBulkChange(`Cleared ${counted(size, "face")}. Undo brings the selection back.`);
  $("undo").focus({ preventScroll: true });
}

function retrace(from, to, verb) {
  const step = from.pop();
  if (!step) return;
  to.push({ selection, action: step.action });
  selection = step.selection;
  showBulkChange(`${verb} ${step.action}.`);
}

const undo = () => retrace(undoSteps, redoSteps, "Undid");
const redo = () => retrace(redoSteps, undoSteps, "Redid");

function onUndoKey(event) {
  // A field that takes text has its own undo.
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.target.matches(":read-write") || $("blanks").open) return;
  const action = { z: event.shiftKey ? redo : undo, y: redo }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

let drawnSelection = null;

function drawSelection() {
  if (selection === drawnSelection) return;
  drawnSelection = selection;
  const sizes = new Map(selection.legend.filter(Boolean).map((condition) => [condition, 0]));
  for (const condition of selection.faces.values()) sizes.set(condition, (sizes.get(condition) ?? 0) + 1);
  $("conditions").replaceChildren(...[...sizes].map(([condition, size]) => conditionTag(condition, `: ${count(size)}`)));
  // The condition on show stays in the list when its last face has gone.
  for (const option of [...$("show-conditions").children]) if (!option.selected) option.remove();
  const unlisted = [...sizes.keys()].filter((condition) => showValue(condition) !== $("show").value);
  $("show-conditions").append(...unlisted.map((condition) => new Option(conditionName(condition), showValue(condition))));
  $("save").disabled = $("clear").disabled = !selection.faces.size;
  $("undo").disabled = !undoSteps.length;
  $("redo").disabled = !redoSteps.length;
}

$("select-all").onclick = selectAll;
$("clear").onclick = clearSelection;
$("undo").onclick = undo;
$("redo").onclick = redo;
document.onkeydown = onUndoKey;
