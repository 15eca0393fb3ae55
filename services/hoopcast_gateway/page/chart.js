// The picture of a game: the home team's chance above, and its lead in a strip below.

import { svg } from "./dom.js";
import { SIDES, favoured, periodName, teamOf } from "./words.js";

const [LEFT, RIGHT, TOP, AXIS, GAP] = [44, 12, 14, 22, 20];
const MAX_PERIODS = 12;
const FLAG = 10;
const STEMS = [26, 48, -26, -48, 70, -70, 92, -92];

const periodEnd = (period) => Math.min(period, 4) * 720 + Math.max(period - 4, 0) * 300;
const text = (x, y, words, kind) => svg("text", { x, y, class: kind }, words);
const line = (x1, y1, x2, y2, kind) => svg("line", { x1, y1, x2, y2, class: kind });

export class Chart {
  #cursor = svg("g", { class: "cursor" });

  constructor(frame, game, points, biggest) {
    // Drawn in units that grow with the page's type, so that it reads across a room.
    const unit = parseFloat(getComputedStyle(frame).fontSize) / 15;
    const [width, height] = [frame.clientWidth / unit, frame.clientHeight / unit];
    Object.assign(this, { width, game, points });
    this.periods = Math.min(Math.max(game.period, 4), MAX_PERIODS);
    this.bottom = height - AXIS;
    this.strip = Math.round(height * 0.15);
    this.floor = this.bottom - this.strip - GAP;
    this.element = svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
      this.#grid(),
      points.length > 0 && [this.#chances(), this.#leads()],
      this.#flags(biggest),
      this.#cursor,
    );
  }

  x = (elapsed) => LEFT + (elapsed / periodEnd(this.periods)) * (this.width - LEFT - RIGHT);
  y = (pHome) => this.floor - pHome * (this.floor - TOP);

  /** Of the plays at the nearest moment, the one that mattered most. */
  nearest(clientX) {
    const { x } = new DOMPoint(clientX).matrixTransform(this.element.getScreenCTM().inverse());
    const distance = (point) => Math.abs(this.x(point.elapsed) - x);
    return this.points.toSorted(
      (a, b) => distance(a) - distance(b) || Math.abs(b.p_change) - Math.abs(a.p_change),
    )[0];
  }

  mark(point) {
    const { elapsed, p_home } = point ?? this.game;
    const x = this.x(elapsed);
    const dot = svg("circle", { cx: x, cy: this.y(p_home), r: 5, class: favoured(p_home - 0.5) });
    this.#cursor.replaceChildren(...(point ? [line(x, TOP, x, this.bottom, "hair"), dot] : [dot]));
  }

  #grid() {
    const levels = [0, 0.25, 0.5, 0.75, 1].map((p) => [
      line(LEFT, this.y(p), this.width - RIGHT, this.y(p), p === 0.5 ? "even" : "rule"),
      text(LEFT - 7, this.y(p), `${Math.max(p, 1 - p) * 100}%`, "level"),
    ]);
    const periods = Array.from({ length: this.periods }, (_, before) => {
      const [start, end] = [this.x(periodEnd(before)), this.x(periodEnd(before + 1))];
      return [
        line(end, TOP, end, this.bottom, "rule"),
        text((start + end) / 2, this.bottom + AXIS / 2, periodName(before + 1), "centred"),
      ];
    });
    const names = SIDES.map((side) =>
      text(LEFT + 8, side === "home" ? TOP + 18 : this.floor - 18, teamOf(this.game, side), `side ${side}`),
    );
    return [levels, periods, names];
  }

  #chances() {
    const trace = this.points.map((point) => `${this.x(point.elapsed)},${this.y(point.p_home)}`).join(" ");
    const area = `M${LEFT},${this.y(0.5)}H${this.x(this.points[0].elapsed)}L${trace}V${this.y(0.5)}Z`;
    return this.#twoToned("chances", TOP - 4, this.floor + 4, [
      svg("path", { class: "area", d: area }),
      svg("polyline", { class: "trace", points: trace }),
    ]);
  }

  #leads() {
    const leads = this.points.map((point) => point.home_score - point.away_score);
    const reach = Math.max(10, ...leads.map(Math.abs));
    const middle = this.bottom - this.strip / 2;
    const height = (lead) => middle - (lead / reach) * (this.strip / 2);
    const steps = this.points.map((point, i) => `H${this.x(point.elapsed)}V${height(leads[i])}`);
    const area = svg("path", { class: "area", d: `M${LEFT},${middle}${steps.join("")}V${middle}Z` });
    return [
      line(LEFT, middle, this.width - RIGHT, middle, "rule"),
      text(LEFT - 7, middle - 7, "Lead", "level"),
      text(LEFT - 7, middle + 7, `±${reach}`, "level"),
      this.#twoToned("leads", this.bottom - this.strip, this.bottom, [area]),
    ];
  }

  /** Shapes in the home team's colour above the middle, and in the visitors' below. */
  #twoToned(name, top, bottom, shapes) {
    const height = (bottom - top) / 2;
    return SIDES.map((side) => {
      const half = svg("rect", { y: side === "home" ? top : top + height, width: this.width, height });
      return svg(
        "g",
        { class: `${name} ${side}`, "clip-path": `url(#${name}-${side})` },
        svg("clipPath", { id: `${name}-${side}` }, half),
        shapes.map((shape) => shape.cloneNode()),
      );
    });
  }

  /** Each play's rank, on the shortest stem that keeps it in the picture and off the others. */
  #flags(plays) {
    const placed = [];
    for (const play of plays) {
      const [x, foot] = [this.x(play.elapsed), this.y(play.p_home)];
      const isFree = (y) =>
        y >= TOP && y <= this.floor && placed.every((flag) => Math.hypot(flag.x - x, flag.y - y) > 2 * FLAG);
      const y = STEMS.map((stem) => foot - Math.sign(play.p_change) * stem).find(isFree) ?? foot;
      placed.push({ x, y, foot, side: favoured(play.p_change) });
    }
    return [
      placed.map(({ x, y, foot }) => line(x, foot, x, y, "stem")),
      placed.map(({ x, y, side }, place) =>
        svg(
          "g",
          { class: `flag ${side}` },
          svg("circle", { cx: x, cy: y, r: FLAG }),
          text(x, y, place + 1, "centred"),
        ),
      ),
    ];
  }
}
