// The chances of winning along a game, over a strip of its marked moves. Its units are CSS pixels.
const INK = "#23213a", SOFT_INK = "#5d5a75";
const MARK_SHAPES = ["M0-6L6 0L0 6L-6 0Z", "M0-6L6 5H-6Z", "M0 6L6-5H-6Z", "M-4-4h8v8h-8Z", "M-5 0a5 5 0 0 0 10 0a5 5 0 0 0-10 0"];
const LEFT = 36, RIGHT = 12, TOP = 6, CHART = 56, STRIP = 24, AXIS = 15;
// A click this near to a marker, in the strip, means that marker.
const SNAP = 12;

class Timeline {
  // `seatsAt(number)` gives the seats after that move, and `go(number)` shows it.
  constructor(data, seatsAt, go) {
    Object.assign(this, { data, seatsAt, node: $("timeline"), last: data.moments.length - 1, now: 0 });
    this.marked = [...data.moments.keys()].filter((number) => data.moments[number].remark);
    this.chart = data.moments[0].chances ? CHART : 0;
    this.node.style.height = `${TOP + this.chart + STRIP + AXIS}px`;
    this.node.onpointerdown = (event) => {
      this.node.setPointerCapture(event.pointerId);
      go(this.numberAt(event));
    };
    this.node.onpointermove = (event) => this.node.hasPointerCapture(event.pointerId) && go(this.numberAt(event));
    data.marks.forEach(([mark, meaning]) => {
      draw(draw($("key"), "svg", { viewBox: "-7 -7 14 14" }), "path", { d: this.shapeOf(mark), fill: SOFT_INK });
      $("key").append(make("b", {}, ` ${mark}`), `: ${meaning}. `);
    });
    this.redraw();
    new ResizeObserver(() => this.redraw()).observe(this.node);
  }

  shapeOf(mark) {
    return MARK_SHAPES[this.data.marks.findIndex(([name]) => name === mark) % MARK_SHAPES.length];
  }

  placeOf(number) {
    return LEFT + (this.width * number) / Math.max(this.last, 1);
  }

  numberAt({ clientX, clientY }) {
    const { left, top } = this.node.getBoundingClientRect();
    const gapTo = (number) => Math.abs(this.placeOf(number) - (clientX - left));
    const [nearest] = this.marked.filter((number) => gapTo(number) <= SNAP).sort((a, b) => gapTo(a) - gapTo(b));
    const isInStrip = clientY - top > TOP + this.chart;
    return isInStrip && nearest ? nearest : Math.round((this.last * (clientX - left - LEFT)) / this.width);
  }

  point(number) {
    this.now = number;
    this.cursor.setAttribute("transform", `translate(${this.placeOf(number)})`);
  }

  redraw() {
    this.width = this.node.clientWidth - LEFT - RIGHT;
    this.node.replaceChildren();
    const height = this.chart + STRIP;
    draw(this.node, "rect", { x: LEFT, y: TOP, width: this.width, height, fill: "#f3f1f9" });
    this.drawScale(TOP + height);
    if (this.chart) this.drawChances();
    this.cursor = draw(this.node, "path", { d: `M0 ${TOP}v${height}`, stroke: INK });
    this.drawMarkers(TOP + height);
    this.point(this.now);
  }

  drawScale(foot) {
    const label = (words, x, y, anchor) => draw(this.node, "text", { x, y, "text-anchor": anchor, fill: SOFT_INK }, words);
    const every = [1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000].find((gap) => this.placeOf(gap) - LEFT >= 45) ?? Infinity;
    for (let number = every; number <= this.last; number += every) {
      draw(this.node, "path", { d: `M${this.placeOf(number)} ${foot}v3`, stroke: SOFT_INK });
      label(number, this.placeOf(number), foot + 13, "middle");
    }
    label("move", LEFT - 4, foot + 13, "end");
    for (const share of this.chart ? [0, 0.5, 1] : []) {
      const y = TOP + this.chart * (1 - share);
      draw(this.node, "path", { d: `M${LEFT} ${y}h${this.width}`, stroke: "#d5d3de" });
      label(`${100 * share}%`, LEFT - 4, y + 4, "end");
    }
  }

  // A line follows its colour, from seat to seat if that changes hands.
  drawChances() {
    for (const [, colour] of this.seatsAt(0)) {
      const points = this.data.moments.flatMap(({ chances }, number) => {
        const seat = this.seatsAt(number).findIndex(([, held]) => held === colour);
        return chances ? [this.placeOf(number), TOP + this.chart * (1 - chances[seat])] : [];
      });
      draw(this.node, "polyline", { points: points.join(" "), fill: "none", stroke: this.data.colours[colour][1], "stroke-width": 2 });
    }
  }

  drawMarkers(foot) {
    const worst = Math.max(...this.marked.map((number) => this.data.moments[number].cost));
    for (const number of this.marked) {
      const { actor, mark, cost, remark } = this.data.moments[number];
      const height = 4 + ((STRIP - 6) * cost) / worst;
      const [d, y] = cost ? [`M-2 0h4v${-height}h-4Z`, foot] : [this.shapeOf(mark), foot - STRIP / 2];
      const fill = this.data.colours[this.seatsAt(number - 1)[actor][1]][1];
      const style = { fill, stroke: INK, "stroke-width": 0.7, transform: `translate(${this.placeOf(number)} ${y})` };
      draw(draw(this.node, "path", { d, "data-move": number, ...style }), "title", {}, `Move ${number}: ${remark}`);
    }
  }
}
