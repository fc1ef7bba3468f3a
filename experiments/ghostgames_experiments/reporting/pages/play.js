// More buttons than this are first offered by group.
const MOST_BUTTONS = 6;
// A click this near to a piece, in CSS pixels, counts for it: a finger is wider than a small piece.
const REACH = 32;
let view;
// The half-made choice: the keys of the pieces clicked so far, and the group.
let clicked = [], group = null;
let isUsingKeys = false;
// Whether the page, and not the person, put the focus on a button.
let isFocusOurs = false;
const CLOSED = "This game has been closed, and another is served here.";
const SILENT = "The game does not answer. If it is still running, reload this page.";

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const addressOf = (path, more) => `${path}?${new URLSearchParams({ key: TABLE.key, ...more })}`;
const keyOf = (node) => node.dataset.key.split("/")[0];
const nodesOf = (selector) => [...document.querySelectorAll(selector)];

function withdrawOffer() {
  // Otherwise the focus would fall back to the top of the page, with the button that had it.
  if ($("turn").contains(document.activeElement)) $("turn").focus({ preventScroll: true });
  $("choices").replaceChildren();
  $("overlay").replaceChildren();
  $("refusal").hidden = $("after").hidden = $("cancel").hidden = true;
  for (const node of $("pieces").children) node.removeAttribute("class");
}

function takeFocus(node) {
  const holder = document.activeElement;
  if (holder !== document.body && !$("turn").contains(holder)) return;
  node.focus({ preventScroll: true });
  isFocusOurs = true;
}

async function ask(path, body) {
  withdrawOffer();
  $("status").textContent = "…";
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(addressOf(path), body && post);
    if (response.status === 403) {
      $("status").textContent = `${CLOSED} Your click was not played. To join it, open the address that the command printed.`;
      return;
    }
    view = await response.json();
  } catch {
    $("status").textContent = SILENT;
    return;
  }
  $("refusal").textContent = view.refusal ?? "";
  $("refusal").hidden = !view.refusal;
  document.body.classList.toggle("begun", view.turn > 0);
  listEarlierGames();
  await playFrames();
  view.ending ? finish() : offer([], null);
}

async function playFrames() {
  $("words").replaceChildren();
  for (const frame of view.frames) {
    const milliseconds = drawFrame(view, frame, Number($("pace").value));
    if (frame.pieces) {
      const [name, colour] = view.seats[frame.seats][TABLE.seat];
      $("you").replaceChildren("You are", tokenOf(view, colour), make("b", {}, name));
      $("seats").replaceChildren(...seatsOf(view, frame, TABLE.names));
    }
    if (frame.words) $("words").append(make("li", {}, frame.words));
    $("words").scrollTop = $("words").scrollHeight;
    if (milliseconds) {
      if (frame.words) $("status").textContent = frame.words;
      await pause(1.3 * milliseconds);
    }
  }
}

const act = (choice) => ask("act", { turn: view.turn, action: choice.action });
const fitting = (keys, within) =>
  view.choices.filter((choice) => [null, choice.group].includes(within) && keys.every((key) => choice.clicks.includes(key)));

function pick(key) {
  if (clicked.includes(key)) return offer(clicked.filter((other) => other !== key), group);
  const keys = fitting([...clicked, key], group).length ? [...clicked, key] : [key];
  const [only, another] = fitting(keys, group);
  !another && (group !== null || only.clicks.length === keys.length) ? act(only) : offer(keys, group);
}

// Shows on the board what a button would do, or with no choice takes that back.
function pointOut(choice) {
  const shown = clicked.length || group !== null ? fitting(clicked, group) : [choice].filter(Boolean);
  $("overlay").replaceChildren();
  for (const { mark } of shown) if (mark !== null) drawPiece($("overlay"), view, mark);
  const clickable = new Set(fitting([], group).flatMap((each) => each.clicks));
  for (const node of nodesOf("#board [data-key]")) {
    const key = keyOf(node);
    node.classList.toggle("legal", clickable.has(key) && !clicked.includes(key));
    node.classList.toggle("chosen", clicked.includes(key));
    node.classList.toggle("pointed", Boolean(choice?.clicks.includes(key)));
  }
}

function buttonFor(choice) {
  const button = make("button", { onclick: () => act(choice) }, choice.label);
  button.onpointermove = () => pointOut(choice);
  button.onpointerleave = () => button.isConnected && pointOut();
  button.onfocus = () => isUsingKeys && pointOut(choice);
  return button;
}

function buttonsFor(choices) {
  const names = [...new Set(choices.map((choice) => choice.group))];
  if (choices.length <= MOST_BUTTONS || names.length === 1) return choices.map(buttonFor);
  return names.flatMap((name) => {
    const members = choices.filter((choice) => choice.group === name);
    if (!name || members.length === 1) return members.map(buttonFor);
    return make("button", { onclick: () => offer(clicked, name), onfocus: () => pointOut() }, `${name}…`);
  });
}

function offer(keys, within) {
  [clicked, group] = [keys, within];
  $("status").textContent = view.prompt;
  $("choices").replaceChildren(...buttonsFor(fitting(clicked, group)));
  $("cancel").hidden = !clicked.length && group === null;
  pointOut();
  takeFocus($("choices").firstChild);
}

function cancel() {
  if (!$("cancel").hidden) offer([], null);
}

function finish() {
  const game = view.finished.length;
  $("status").textContent = view.ending;
  $("replay").href = addressOf("replay", { game });
  $("record").href = addressOf("record.json", { game });
  $("after").hidden = false;
  takeFocus($("replay"));
}

function listEarlierGames() {
  const items = view.finished.slice(0, view.ending ? -1 : undefined).map((ending, index) => {
    const game = index + 1;
    const replay = make("a", { href: addressOf("replay", { game }), target: "_blank" }, "Replay");
    return make("li", {}, `${ending} `, replay, " ", make("a", { href: addressOf("record.json", { game }), onclick: save }, "Save"));
  });
  $("finished").replaceChildren(...items);
  $("earlier").hidden = !items.length;
}

// A link to a game that has gone would lead away from this page.
async function save(event) {
  const { href } = event.currentTarget;
  event.preventDefault();
  const response = await fetch(href, { method: "HEAD" }).catch(() => null);
  if (response?.ok) return location.assign(href);
  $("refusal").textContent = response ? `${CLOSED} Its record is gone, unless you gave --out.` : SILENT;
  $("refusal").hidden = false;
}

$("board").onclick = ({ clientX, clientY }) => {
  // What lies on top where the click fell, such as a ring round a disc; or else the nearest.
  const hit = document.elementsFromPoint(clientX, clientY).map((part) => part.closest(".legal, .chosen")).find(Boolean);
  if (hit) return pick(keyOf(hit));
  const near = nodesOf(".legal, .chosen").map((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return { key: keyOf(node), gap: Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY) };
  });
  const [nearest] = near.filter(({ gap }) => gap <= REACH).sort((one, other) => one.gap - other.gap);
  nearest ? pick(nearest.key) : cancel();
};

// The second click of a double click, like a key that is held, would land on the next turn.
function ignoreRepeats(event) {
  if (event.detail > 1 || (event.repeat && event.key === "Enter")) {
    event.preventDefault();
    event.stopPropagation();
  }
}
for (const type of ["click", "keydown"]) for (const id of ["board", "turn"]) $(id).addEventListener(type, ignoreRepeats, true);

document.onpointerdown = () => (isUsingKeys = false);
document.onkeydown = (event) => {
  isUsingKeys = true;
  if (event.key === "Escape") cancel();
  // After scrolling, the first of these keys brings the focus back to the buttons.
  if (event.target === $("turn") && /^(Enter|ArrowLeft|ArrowRight)$/.test(event.key)) {
    event.preventDefault();
    return $("choices").firstChild?.focus();
  }
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step || event.key === "Tab") isFocusOurs = false;
  if (event.key === " " && isFocusOurs && $("turn").contains(event.target)) {
    // It means to scroll, and would press the button.
    event.preventDefault();
    $("turn").focus({ preventScroll: true });
    scrollBy(0, (event.shiftKey ? -0.85 : 0.85) * innerHeight);
  }
  const buttons = nodesOf("#choices button"), index = buttons.indexOf(event.target);
  if (step && index >= 0 && !event.altKey) {
    event.preventDefault();
    buttons.at((index + step) % buttons.length).focus();
  }
};
$("cancel").onclick = cancel;
$("record").onclick = save;
$("again").onclick = () => ask("again", { turn: view.turn });
$("pace").value = sessionStorage.pace ?? "1";
$("pace").onchange = () => (sessionStorage.pace = $("pace").value);
ask("state");
