// The faces and their traits. Users' text only ever goes into text nodes, never into markup.

const $ = (id) => document.getElementById(id);
const { traits, core, model } = JSON.parse($("settings").textContent);
const faces = JSON.parse($("faces").textContent);
$("faces").remove();

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const label = (trait) => `perceived ${traits[trait].name}`;
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function digits(trait) {
  const [low, high] = traits[trait].scale;
  return high - low < 2 ? 3 : high - low < 20 ? 2 : 1;
}

// Ties count as half, so that equal scores have one percentile.
function percentile(face, trait) {
  const score = face.scores[trait];
  const below = faces.reduce((sum, other) => sum + Math.sign(score - other.scores[trait]) + 1, 0);
  return Math.round((50 * below) / faces.length);
}

for (const id of ["sort", "filter-trait", "x", "y"]) $(id).append(...traits.map((_, trait) => new Option(label(trait), trait)));
$("filter-trait").value = $("x").value = core[0];
$("y").value = core[1] ?? core[0];
