// The view and the selection outlast a reload, and Back and Forward, until the tab is closed.

const REMEMBERED_VALUES = ["sort", "order", "search", "show", "filter-trait", "condition", "x", "y"];
const checkboxes = [$("only-ok"), ...traitBoxes];
const traitNames = JSON.stringify(traits.map((trait) => trait.name));

function remember() {
  const state = {
    traitNames,
    values: REMEMBERED_VALUES.map((id) => $(id).value),
    ticks: checkboxes.map((box) => box.checked),
    filters: [...filters].map(({ trait, inputs, dragged }) => [trait, inputs.map((input) => input.value), dragged]),
    current,
    csv: selectionCsv([]),
    legend: selection.legend,
    isSaved: !hasUnsavedWork(),
  };
  sessionStorage.removeItem(location.href); // if there is no room, an older state must not come back
  sessionStorage.setItem(location.href, JSON.stringify(state));
}

// The page may have been written anew meanwhile, with other faces or traits.
function recall() {
  const state = JSON.parse(sessionStorage.getItem(location.href));
  if (!state) return;
  const { chosen, unfit } = matchRows(readRows(state.csv));
  selection = { faces: chosen, legend: legendFor(chosen, state.legend) };
  if (state.isSaved) savedSelection = selection;
  if (unfit.length) announce("The page has changed, and part of your selection no longer fits it.");
  listUnfit(unfit);
  drawSelection();
  if (state.traitNames !== traitNames) return;
  REMEMBERED_VALUES.forEach((id, index) => ($(id).value = state.values[index]));
  $("show").value ||= "all";
  checkboxes.forEach((box, index) => (box.checked = state.ticks[index]));
  for (const filter of state.filters) addFilter(...filter);
  return state.current;
}

// A browser would put back the controls' values itself, after the view is drawn and with no event.
for (const control of document.querySelectorAll("input, select, button")) control.setAttribute("autocomplete", "off");
document.onvisibilitychange = window.onpagehide = remember;
let place = 0;
try {
  place = recall() ?? 0;
} catch (error) {
  if (error.name !== "SecurityError") throw error; // a browser that stores nothing starts afresh
}
refresh();
moveTo(place);
