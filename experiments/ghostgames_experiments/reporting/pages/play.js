let view, chosen = [];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

async function ask(path, body) {
  $("choices").replaceChildren();
  $("status").textContent = "…";
  $("refusal").hidden = $("after").hidden = $("replay").hidden = true;
  for (const node of $("pieces").children) node.onclick = null;
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    view = await (await fetch(path, body && post)).json();
  } catch {
    $("status").textContent = "The game does not answer. If it is still running, reload this page.";
    return;
  }
  $("refusal").textContent = view.refusal ?? "";
  $("refusal").hidden = !view.refusal;
  $("words").replaceChildren();
  for (const frame of view.frames) {
    const milliseconds = drawFrame(view, frame, Number($("pace").value));
    if (frame.words) $("words").append(make("li", { textContent: frame.words }));
    if (milliseconds) await pause(1.3 * milliseconds);
  }
  chosen = [];
  view.ending ? finish() : offer();
}

const act = (choice) => ask("act", { turn: view.turn, action: choice.action });
const fitting = () => view.choices.filter((choice) => chosen.every((key) => choice.clicks.includes(key)));

function pick(key) {
  const fits = fitting().some((choice) => choice.clicks.includes(key));
  chosen = chosen.includes(key) ? chosen.filter((other) => other !== key) : fits ? [...chosen, key] : [key];
  const [only, another] = fitting();
  !another && only.clicks.length === chosen.length ? act(only) : offer();
}

function offer() {
  const choices = fitting();
  drawFrame(view, view.frames.at(-1), 0);
  const marks = choices.filter((choice) => chosen.length && choice.mark !== null);
  for (const choice of marks) drawPiece(view, choice.mark);
  for (const node of $("pieces").children) {
    const key = node.dataset.key;
    if (view.choices.some((choice) => choice.clicks.includes(key))) {
      node.classList.add(chosen.includes(key) ? "chosen" : "legal");
      node.onclick = () => pick(key);
    }
  }
  const isComplete = choices[0].clicks.length === chosen.length;
  $("status").textContent = isComplete ? "Choose below." : "Your move: click what glows, or choose below.";
  $("choices").replaceChildren(
    ...choices.map((choice) => make("button", { textContent: choice.label, onclick: () => act(choice) })),
  );
}

function finish() {
  $("status").textContent = `${view.ending} The replay is below.`;
  $("after").hidden = $("replay").hidden = false;
  $("replay").src = "replay";
}

$("replay").onload = () => {
  $("replay").style.height = `${$("replay").contentDocument.body.scrollHeight + 60}px`;
};
$("again").onclick = () => ask("again", { turn: view.turn });
$("pace").value = sessionStorage.pace ?? "1";
$("pace").onchange = () => (sessionStorage.pace = $("pace").value);
ask("state");
