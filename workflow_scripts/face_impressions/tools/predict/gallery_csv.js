// The format of selection.csv.

// The saved columns: each one's name, and its value for a face.
const savedColumns = (traitsToSave) => [
  ["file", (face) => face.file],
  ["face", (face) => face.face],
  ["condition", (face) => selection.faces.get(face)],
  ...BOX_COLUMNS.map((column, side) => [column, (face) => face.box[side]]),
  ...traitsToSave.map((trait) => [traits[trait].column, (face) => face.scores[trait]]),
  ["photo_checksum", (face) => face.checksum],
  ["model", () => model],
];
const BOX_COLUMNS = ["box_left", "box_top", "box_right", "box_bottom"];
// Another processor may round the edge of a box the other way.
const BOX_TOLERANCE_PIXELS = 2;

// A leading apostrophe keeps a spreadsheet from running text as a formula. Text that already looks
// so guarded gets one more, or the files =a.jpg and '=a.jpg would be saved under one name.
const guardFormula = (text) => text.replace(/^'*[=+\-@\t\r]/, "'$&");
const originalText = (cell) => cell.replace(/^'('*[=+\-@\t\r])/, "$1");

function selectionCsv(traitsToSave) {
  const columns = savedColumns(traitsToSave);
  const rows = [...selection.faces.keys()].map((face) => columns.map(([, valueOf]) => valueOf(face)));
  const cell = (value) => (typeof value === "string" ? `"${guardFormula(value).replaceAll('"', '""')}"` : value);
  return [columns.map(([column]) => column), ...rows].map((row) => row.map(cell).join(",") + "\n").join("");
}

// Excel saves UTF-8, UTF-16 or, as plain "CSV", the system's code page. A decoder drops the BOM.
function decodeText(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

function* csvRows(text, delimiter) {
  const cells = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|([^${delimiter}\r\n]*))(${delimiter}|\r\n?|\n|$)`, "gy");
  // R quotes all text, so that its bare NA is a missing value.
  const missing = text.startsWith('"') ? "NA" : "";
  let row = [];
  for (const [, quoted, bare, end] of text.matchAll(cells)) {
    row.push(originalText(quoted?.replaceAll('""', '"') ?? (bare === missing ? "" : bare)));
    if (end === delimiter) continue;
    yield row;
    row = [];
  }
}

// Return a map from column to cell for each row, or nothing if the text is no table of faces.
function readRows(text) {
  for (const delimiter of ",;\t") {
    const rows = csvRows(text, delimiter), header = rows.next().value;
    if (!header.includes("file") || !header.includes("face")) continue;
    return [...rows].map((row) => new Map(header.map((column, index) => [column, row[index] ?? ""])));
  }
}

const faceKey = (file, number) => `${Number(number)} ${file}`;

function whyUnfit(row, face, earlierCondition, condition) {
  if (!face) return "not on this page";
  if (row.get("photo_checksum") && row.get("photo_checksum") !== face.checksum) return "it was saved for another photo of this name; if the photo was only retouched, delete the column photo_checksum";
  const hasMoved = (column, side) => row.get(column) && Math.abs(row.get(column) - face.box[side]) > BOX_TOLERANCE_PIXELS;
  if (BOX_COLUMNS.some(hasMoved)) return "its box differs, so this may be another photo; if it is not, delete the box columns";
  if (earlierCondition !== undefined && earlierCondition !== condition) return `an earlier row gave it ${conditionName(earlierCondition)}`;
}

// Return the faces that the rows name, with their conditions, and a line on each row that fits none.
function matchRows(rows) {
  const known = new Map(faces.map((face) => [faceKey(face.file, face.face), face]));
  const chosen = new Map(), unfit = [];
  rows.forEach((row, index) => {
    if (![...row.values()].some(Boolean)) return;
    const face = known.get(faceKey(row.get("file"), row.get("face"))), condition = (row.get("condition") ?? row.get("set") ?? "").trim();
    const reason = whyUnfit(row, face, chosen.get(face), condition);
    // The row's number is the one that a spreadsheet shows.
    if (reason) unfit.push(`Row ${index + 2}, ${row.get("file")}, face ${row.get("face")}: ${reason}`);
    else chosen.set(face, condition);
  });
  return { chosen, unfit };
}
