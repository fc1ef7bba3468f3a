// Shows frames that the Python side has drawn. It knows nothing of any game.
const SVG = "http://www.w3.org/2000/svg";
const $ = (id) => document.getElementById(id);

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function drawPiece(album, number, milliseconds = 0) {
  const [art, way, key, fleeting] = album.pieces[number];
  const node = document.createElementNS(SVG, "g");
  const places = way.map(([x, y]) => ({ transform: `translate(${x}px, ${y}px)` }));
  node.innerHTML = album.art[art];
  node.style.transform = places.at(-1).transform;
  if (key) node.dataset.key = key;
  if (fleeting) node.style.visibility = "hidden";
  $("pieces").append(node);
  if (milliseconds && fleeting) node.animate({ visibility: ["visible", "visible"] }, milliseconds);
  if (milliseconds && way.length > 1) node.animate(places, { duration: milliseconds, easing: "ease-in-out" });
  return node;
}

// Returns how long its move takes, at this pace; a pace of 0 shows only the result.
function drawFrame(album, frame, pace) {
  const milliseconds = pace * (frame.slow ? 1500 : 550);
  if (frame.pieces) {
    if (!$("backdrop").hasChildNodes()) $("backdrop").innerHTML = album.art[frame.backdrop];
    $("pieces").replaceChildren();
    for (const number of frame.pieces) drawPiece(album, number, milliseconds);
  }
  return milliseconds;
}
