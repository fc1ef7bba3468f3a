const data = JSON.parse($("data").textContent);
const { moments } = data, truth = data.views["x-ray"], last = moments.length - 1;
const seatsAt = (number) => data.seats[truth[number].seats];
const timeline = new Timeline(data, seatsAt, (number) => go(number));
let now = 0, timer = null;

const framesShown = () => data.views[$("view").value];
const filledTo = (share, colour, rest) => `linear-gradient(90deg, ${colour} ${100 * share}%, ${rest} 0)`;

function showChances({ chances }) {
  const rows = seatsOf(data, truth[now], data.names);
  for (const [seat, chance] of (chances ?? []).entries()) {
    const gauge = make("span", { className: "gauge" });
    gauge.style.background = filledTo(chance, data.colours[seatsAt(now)[seat][1]][1], "#f3f1f9");
    rows[seat].append(gauge, make("span", { className: "number" }, `${(100 * chance).toFixed(1)}%`));
  }
  $("chances").replaceChildren(...rows);
}

function beliefCell(chance, isTrue, earlier = chance) {
  const [was, is] = [earlier, chance].map((share) => Math.round(100 * share));
  const cell = make("td", { className: was === is ? "" : "changed" }, was === is ? is : `${was}→${is}`);
  cell.classList.toggle("true", isTrue);
  cell.style.background = `rgb(127 118 184 / ${0.45 * chance})`;
  return cell;
}

function beliefTable(caption, { rows, columns, probabilities, truth }, earlier) {
  if (!probabilities) return make("table", {}, make("caption", {}, caption));
  const lines = probabilities.map((line, row) => {
    const cells = line.map((chance, column) => beliefCell(chance, truth[row] === column, earlier?.[row][column]));
    return make("tr", {}, make("th", {}, rows[row]), ...cells);
  });
  return make("table", {}, make("caption", {}, caption), make("tr", {}, ...["", ...columns].map((name) => make("th", {}, name))), ...lines);
}

function showWhatCouldBeKnown({ beliefs, truth }) {
  const model = $("model").value;
  const tables = (beliefs?.[model] ?? []).map((probabilities, seat) => {
    const caption = `${seatsAt(now)[seat][0]} ${probabilities ? "could know" : "has finished"}`;
    return beliefTable(caption, { ...data.beliefTable, probabilities, truth }, moments[now - 1]?.beliefs?.[model][seat]);
  });
  $("beliefs").replaceChildren(...tables);
}

function choiceLine([label, probability, isPlayed]) {
  const number = make("span", { className: "number" }, `${(100 * probability).toFixed(1)}%`);
  const line = make("p", { className: isPlayed ? "choice played" : "choice" }, make("span", {}, label + (isPlayed ? " (played)" : "")), number);
  line.style.background = filledTo(probability, "#d9d5f0", "transparent");
  return line;
}

// That of the latest move which has one, so that it does not flicker with every roll.
function showThought() {
  const number = moments.findLastIndex((moment, index) => index <= now && moment.actor !== null);
  const { actor, thought } = moments[number] ?? {};
  const who = number < 0 ? "" : seatsAt(number - 1)[actor][0];
  const parts = [make("h2", {}, who ? `What ${who}'s agent itself thought at move ${number}` : "What the agents themselves thought")];
  if (!thought) parts.push(make("p", { className: "aside" }, who ? "It offered no probabilities and no belief." : "Go to one of their moves."));
  if (thought?.choices.length) parts.push(make("div", { id: "policy" }, ...thought.choices.map(choiceLine)));
  if (thought?.belief) {
    const hasRoomForTwo = thought.belief.columns.length <= 5;
    const earlier = !hasRoomForTwo ? undefined : moments.findLast((moment, index) => index < number && moment.actor === actor)?.thought?.belief;
    const caption = earlier ? "Its belief at its move before → as it chose" : "Its belief as it chose";
    parts.push(make("div", { className: "beliefs" }, beliefTable(caption, thought.belief, earlier?.probabilities)));
  }
  $("thought").replaceChildren(...parts);
}

function followInList() {
  const list = $("marks");
  for (const button of list.children) button.classList.toggle("current", Number(button.value) === now);
  const current = list.querySelector(".current");
  if (!current) return;
  // Only the list scrolls, and no further than it must.
  const lowest = current.offsetTop + current.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(current.offsetTop, Math.max(list.scrollTop, lowest));
}

function show(number, pace = 0) {
  now = Math.max(0, Math.min(last, number));
  const frames = framesShown(), frame = frames[now], moment = moments[now];
  if (!frame.pieces) drawFrame(data, frames.findLast((earlier, index) => index < now && earlier.pieces), 0);
  const milliseconds = drawFrame(data, frame, pace);
  if (moment.better !== null && frame.pieces) {
    // Under the pieces, so that it hides no label.
    const arrow = Object.assign(drawPiece($("pieces"), data, moment.better), { id: "better" });
    $("pieces").querySelector("[data-key]:not([data-key^=turn])")?.before(arrow);
  }
  $("caption").textContent = `${now} of ${last}: ${frame.words || (now ? "Out of sight." : "The start.")}`;
  $("remark").textContent = moment.remark && `${$("view").value === "x-ray" ? "" : "The x-ray shows: "}${moment.remark}.`;
  $("slider").value = now;
  timeline.point(now);
  showChances(moment);
  if ($("model")) showWhatCouldBeKnown(moment);
  if ($("thought")) showThought();
  followInList();
  return milliseconds;
}

// The next move in this direction of which the view shows anything.
function neighbour(direction) {
  const frames = framesShown();
  let number = now + direction;
  while (frames[number] && !frames[number].pieces && !frames[number].words) number += direction;
  return number;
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
  timer = setTimeout(run, 150 + 1.3 * show(neighbour(1), 1));
  keepPlace();
}

function playOrPause() {
  if (timer) return stop();
  if (now === last) show(0);
  run();
}

function listMarks() {
  const numbers = [...timeline.marked].sort((one, other) => moments[other].cost - moments[one].cost);
  const buttons = numbers.map((number) => {
    const { actor, mark, cost } = moments[number];
    const verdict = make("b", {}, cost ? `${(100 * cost).toFixed(1)} points` : mark);
    if (cost) verdict.style.background = filledTo(cost / moments[numbers[0]].cost, "#f6b9a6", "transparent");
    const onclick = () => {
      go(number, 1);
      $("window").scrollIntoView({ block: "nearest" });
    };
    const token = tokenOf(data, seatsAt(number - 1)[actor][1]);
    return make("button", { value: number, onclick }, token, verdict, `${number}. ${truth[number].words}`);
  });
  $("marks").append(...(buttons.length ? buttons : [make("span", { className: "aside" }, "None in this game.")]));
}

// The address holds the move and the view, for a reload or a link.
function keepPlace() {
  history.replaceState(null, "", `#${new URLSearchParams({ move: now, view: $("view").value })}`);
}

function returnToPlace() {
  const place = new URLSearchParams(location.hash.slice(1));
  if (Object.hasOwn(data.views, place.get("view"))) $("view").value = place.get("view");
  const move = Number.parseInt(place.get("move"));
  go(Number.isNaN(move) ? moments.findIndex((moment) => moment.beliefs) : move);
}

function nextView() {
  $("view").selectedIndex = ($("view").selectedIndex + 1) % $("view").length;
  show(now);
}

const KEYS = {
  ArrowLeft: () => go(neighbour(-1)),
  ArrowRight: () => go(neighbour(1), now < last ? 1 : 0),
  Home: () => go(0),
  End: () => go(last),
  " ": playOrPause,
  m: () => go(timeline.marked.find((number) => number > now) ?? timeline.marked[0] ?? now, 1),
  v: nextView,
};
document.onkeydown = document.onkeyup = (event) => {
  const command = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
  // Also as it comes up, when a space would press the button that has the focus.
  event.preventDefault();
  if (event.type === "keydown") command();
};
// Not on every step: browsers limit how often an address may change.
for (const type of ["keyup", "click", "change"]) addEventListener(type, keepPlace);
addEventListener("hashchange", returnToPlace);
$("back").onclick = KEYS.ArrowLeft;
$("forward").onclick = KEYS.ArrowRight;
$("run").onclick = playOrPause;
$("view").onchange = () => show(now);
$("model")?.addEventListener("change", () => show(now));
$("slider").oninput = () => go(Number($("slider").value));
listMarks();
returnToPlace();
