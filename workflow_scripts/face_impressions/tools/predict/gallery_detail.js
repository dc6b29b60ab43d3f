// The scores of the face under the pointer or in focus.

let described = null;

function drawDetail(face) {
  if (face === described) return;
  described = face;
  drawPlot();
  if (!face) return $("detail").replaceChildren();
  const rows = traitsInView().flatMap((trait) => {
    const { scale, ends } = traits[trait], score = face.scores[trait];
    const interval = face.interval.map((end) => end[trait]), [low, high] = interval.length ? interval : [score, score];
    const along = (value) => `${(100 * (value - scale[0])) / (scale[1] - scale[0])}%`;
    const range = interval.length ? ` (${interval.map((end) => end.toFixed(digits(trait))).join(" to ")})` : "";
    return [
      element("div", { className: "score" }, label(trait), element("span", {}, `${score.toFixed(digits(trait))}${range}, percentile ${percentile(face, trait)}`)),
      element("div", { className: "track", style: `--at: ${along(score)}; --low: ${along(low)}; --high: ${along(high)}` }),
      element("div", { className: "ends" }, ...ends.map((end) => element("span", {}, end))),
    ];
  });
  const legend = `A percentile is the share of this page's ${count(faces.length)} faces that score lower.` + (face.interval.length ? " In brackets is the 90% interval." : "");
  $("detail").replaceChildren(element("h2", {}, `${face.file}, face ${face.face}`), ...rows, element("small", {}, legend));
}
