// Saving the selection, and loading it again.

let savedSelection = selection;
const hasUnsavedWork = () => selection !== savedSelection && selection.faces.size > 0;
const blankFaces = () => [...selection.faces.keys()].filter((face) => !selection.faces.get(face));

function save() {
  const file = new Blob([selectionCsv(traitsInView())], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "selection.csv" }).click();
  savedSelection = selection;
  const blanks = blankFaces().length;
  showBulkChange(`Saved ${counted(selection.faces.size, "face")}${blanks ? `, ${count(blanks)} with no condition` : ""}.`);
}

function askAboutBlanks() {
  $("blanks-count").textContent = `There is no condition for ${count(blankFaces().length)} of the ${counted(selection.faces.size, "selected face")}.`;
  $("blanks-condition").value = "";
  $("blanks").showModal();
}

function onBlanksAnswer({ submitter }) {
  if (submitter === $("fill-blanks")) {
    const condition = $("blanks-condition").value.trim();
    select(new Map([...selection.faces, ...blankFaces().map((face) => [face, condition])]), "filling the blank conditions");
  }
  if (submitter !== $("cancel-save")) save();
}

function listUnfit(lines) {
  const list = element("ul", {}, ...lines.map((line) => element("li", {}, line)));
  const details = element("details", { open: true }, element("summary", {}, `${counted(lines.length, "row")} left out`), list);
  $("unfit").replaceChildren(lines.length ? details : "");
}

async function load(file) {
  const rows = readRows(decodeText(new Uint8Array(await file.arrayBuffer())));
  const { chosen, unfit } = matchRows(rows ?? []);
  listUnfit(unfit);
  if (!rows) return announce(`Nothing was loaded: ${file.name} is not a CSV file with the columns file and face. Choose a saved selection.csv.`);
  if (!chosen.size) return announce(`Nothing was loaded: no row of ${file.name} fits a face here.`);
  const replacing = selection.faces.size ? ", in place of the earlier selection" : "";
  select(chosen, `loading ${file.name}`);
  savedSelection = selection;
  showBulkChange(`Loaded ${counted(chosen.size, "face")} from ${file.name}${replacing}.`);
}

$("save").onclick = () => (blankFaces().length ? askAboutBlanks() : save());
$("blanks").onsubmit = onBlanksAnswer;
$("load").onclick = () => $("file").click();
$("file").onchange = () => {
  const [file] = $("file").files;
  $("file").value = ""; // or choosing the same file again would do nothing
  if (file) load(file).catch((error) => announce(`Nothing was loaded: ${file.name} cannot be read. ${error.message}`));
};
window.onbeforeunload = (event) => (hasUnsavedWork() ? event.preventDefault() : undefined);
