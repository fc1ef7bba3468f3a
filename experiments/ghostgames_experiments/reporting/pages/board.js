// Shows frames that the Python side has drawn. It knows nothing of any game.
const $ = (id) => document.getElementById(id);

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function draw(parent, tag, attributes = {}, ...children) {
  const node = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function drawPiece(layer, album, number, milliseconds = 0) {
  const [art, way, key, fleeting] = album.pieces[number];
  const node = draw(layer, "g");
  const places = way.map(([x, y]) => ({ transform: `translate(${x}px, ${y}px)` }));
  draw(node, "g").innerHTML = album.art[art];
  node.style.transform = places.at(-1).transform;
  if (key) node.dataset.key = key;
  if (fleeting) node.style.visibility = "hidden";
  if (milliseconds && fleeting) node.animate({ visibility: ["visible", "visible"] }, milliseconds);
  if (milliseconds && way.length > 1) node.animate(places, { duration: milliseconds, easing: "ease-in-out" });
  return node;
}

// Returns how long its move takes, at this pace; a pace of 0 shows only the result.
function drawFrame(album, frame, pace) {
  const milliseconds = pace * (frame.slow ? 1500 : 550);
  $("overlay").replaceChildren();
  $("stale").hidden = Boolean(frame.pieces);
  if (frame.pieces) {
    if (!$("backdrop").hasChildNodes()) $("backdrop").innerHTML = album.art[frame.backdrop];
    $("pieces").replaceChildren();
    for (const number of frame.pieces) drawPiece($("pieces"), album, number, milliseconds);
  }
  return milliseconds;
}

function tokenOf(album, colour) {
  const [letter, background, color] = album.colours[colour];
  const token = make("span", { className: "token" }, letter);
  Object.assign(token.style, { background, color });
  return token;
}

// A line for each seat: its token, its name, and who plays it.
function seatsOf(album, frame, agents) {
  return album.seats[frame.seats].map(([name, colour, isMover], seat) => {
    const agent = make("span", { className: "agent", title: agents[seat] }, agents[seat]);
    return make("div", { className: isMover ? "seat mover" : "seat" }, tokenOf(album, colour), make("b", {}, name), agent);
  });
}
