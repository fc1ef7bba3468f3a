const data = JSON.parse($("data").textContent);
const last = data.moments.length - 1;
const marked = [...data.moments.keys()].filter((number) => data.moments[number].remark);
const NEUTRAL = ["n", "#d5d3de", "#23213a"];
const LEAST_LABELLED = 0.17;
let now = 0, timer = null;

function bar(shares, label) {
  const parts = shares.map((share, index) => {
    const [letter, background, color] = data.colours[index] ?? NEUTRAL;
    const part = make("span", { title: `${label(index, letter)} ${(100 * share).toFixed(1)}%` });
    part.textContent = share > 2 * LEAST_LABELLED ? `${label(index, letter)} ${Math.round(100 * share)}%` : share > LEAST_LABELLED / 2 ? label(index, letter) : "";
    Object.assign(part.style, { width: `${100 * share}%`, background, color });
    return part;
  });
  return make("div", { className: "bar" }, ...parts);
}

function beliefsOf(lanes, seat) {
  const rows = (lanes ?? []).flatMap((shares, lane) => [make("span", { textContent: `lane ${lane}` }), bar(shares, (_, letter) => letter)]);
  const heading = make("b", { textContent: `Seat ${seat} ${lanes ? "thinks" : "has finished"}` });
  return make("div", { className: "belief" }, heading, ...rows);
}

function show(number, pace = 0) {
  now = Math.max(0, Math.min(last, number));
  const frames = data.views[$("view").value], moment = data.moments[now];
  const held = frames.findLast((frame, index) => index <= now && frame.pieces);
  const milliseconds = drawFrame(data, held, held === frames[now] ? pace : 0);
  const remark = $("view").value === "x-ray" && moment.remark ? ` (${moment.remark})` : "";
  $("caption").textContent = `${now} of ${last}: ${frames[now].words || (now ? "out of sight" : "the start")}${remark}`;
  $("slider").value = now;
  $("cursor").setAttribute("transform", `translate(${placeOf(now)})`);
  $("chances")?.replaceChildren(bar(moment.chances ?? [], (seat) => `seat ${seat}`));
  $("beliefs")?.replaceChildren(...(moment.beliefs ?? []).map(beliefsOf));
  for (const button of $("marks").children) button.classList.toggle("current", Number(button.value) === now);
  return milliseconds;
}

function stop() {
  clearTimeout(timer);
  timer = null;
  $("run").textContent = "Play";
}

function go(number, pace) {
  stop();
  show(number, pace);
}

function run() {
  if (now === last) return stop();
  $("run").textContent = "Pause";
  timer = setTimeout(run, 150 + 1.3 * show(now + 1, 1));
}

const placeOf = (number) => 8 + (816 * number) / Math.max(last, 1);

function drawTimeline() {
  const add = (tag, attributes) => {
    const node = $("timeline").appendChild(document.createElementNS(SVG, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  };
  data.colours.forEach(([, stroke], seat) => {
    const points = data.moments.flatMap((m, number) => (m.chances ? [placeOf(number), 64 - 60 * m.chances[seat]] : []));
    add("polyline", { points: points.join(" "), fill: "none", stroke, "stroke-width": 2 });
  });
  if (!data.moments[0].chances) $("timeline").setAttribute("viewBox", "0 62 832 22");
  for (const number of marked) {
    const { actor, mark, remark } = data.moments[number];
    const shape = { feint: "M0-6L6 0L0 6L-6 0Z", decoy: "M0-6L6 5H-6Z" }[mark] ?? "M-4-4H4V4H-4Z";
    const style = { fill: data.colours[actor][1], stroke: "#23213a", transform: `translate(${placeOf(number)} 74)` };
    add("path", { d: shape, ...style }).appendChild(document.createElementNS(SVG, "title")).textContent = remark;
  }
  add("path", { id: "cursor", d: "M0 0V84", stroke: "#23213a" });
}

function listMarks() {
  const buttons = marked.map((number) => {
    const { actor, remark } = data.moments[number];
    const who = actor === PERSON ? "you" : `seat ${actor}`;
    return make("button", { value: number, textContent: `${number}. ${who}: ${remark}`, onclick: () => go(number, 1) });
  });
  $("marks").append(...(buttons.length ? buttons : [make("span", { className: "aside", textContent: "None." })]));
}

function nextView() {
  $("view").selectedIndex = ($("view").selectedIndex + 1) % $("view").length;
  show(now);
}

const KEYS = {
  ArrowLeft: () => go(now - 1),
  ArrowRight: () => go(now + 1, now < last ? 1 : 0),
  Home: () => go(0),
  End: () => go(last),
  " ": () => (timer ? stop() : run()),
  m: () => go(marked.find((number) => number > now) ?? marked[0] ?? now, 1),
  v: nextView,
};
document.onkeydown = (event) => {
  const command = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const isForAControl = event.key === " " && event.target.matches("button, select");
  if (!command || isForAControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  command();
};
$("back").onclick = KEYS.ArrowLeft;
$("forward").onclick = KEYS.ArrowRight;
$("run").onclick = KEYS[" "];
$("view").onchange = () => show(now);
$("slider").oninput = () => go(Number($("slider").value));
$("timeline").onclick = (event) => {
  const { left, width } = $("timeline").getBoundingClientRect();
  go(Math.round((last * ((832 * (event.clientX - left)) / width - 8)) / 816));
};
drawTimeline();
listMarks();
show(Math.max(0, data.moments.findIndex((moment) => moment.beliefs)));
