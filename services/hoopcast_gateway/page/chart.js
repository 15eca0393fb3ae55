// The picture of a game: the home team's chance above, and its lead in a strip below.

import { svg } from "./dom.js";
import { SIDES, favoured, periodName, teamOf } from "./words.js";

const [LEFT, RIGHT, TOP, AXIS, GAP] = [40, 12, 14, 22, 20];
const MAX_PERIODS = 12;

const periodEnd = (period) => Math.min(period, 4) * 720 + Math.max(period - 4, 0) * 300;
const text = (x, y, words, kind) => svg("text", { x, y, class: kind }, words);
const line = (x1, y1, x2, y2, kind) => svg("line", { x1, y1, x2, y2, class: kind });

export class Chart {
  #cursor = svg("g", { class: "cursor" });

  constructor(width, height, game, points, biggest) {
    Object.assign(this, { width, game, points });
    this.periods = Math.min(Math.max(game.period, 4), MAX_PERIODS);
    this.bottom = height - AXIS;
    this.strip = Math.round(height * 0.15);
    this.floor = this.bottom - this.strip - GAP;
    this.element = svg(
      "svg",
      { width, height, "aria-hidden": true },
      this.#grid(),
      points.length > 0 && [this.#chances(), this.#leads()],
      biggest.map((point, place) => this.#flag(point, place + 1)).reverse(),
      this.#cursor,
    );
  }

  x = (elapsed) => LEFT + (elapsed / periodEnd(this.periods)) * (this.width - LEFT - RIGHT);
  y = (pHome) => this.floor - pHome * (this.floor - TOP);

  /** Of the plays at the nearest moment, the one that mattered most. */
  nearest(x) {
    const distance = (point) => Math.abs(this.x(point.elapsed) - x);
    return this.points.toSorted((a, b) => distance(a) - distance(b) || Math.abs(b.p_change) - Math.abs(a.p_change))[0];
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
    const steps = this.points.map((point) => `${this.x(point.elapsed)},${this.y(point.p_home)}`);
    return this.#twoToned("chances", `L${steps.join("L")}`, TOP - 4, this.floor + 4);
  }

  #leads() {
    const leads = this.points.map((point) => point.home_score - point.away_score);
    const reach = Math.max(10, ...leads.map(Math.abs));
    const middle = this.bottom - this.strip / 2;
    const steps = this.points.map((point, i) => `H${this.x(point.elapsed)}V${middle - (leads[i] / reach) * (this.strip / 2)}`);
    return [
      line(LEFT, middle, this.width - RIGHT, middle, "rule"),
      text(LEFT - 7, middle - 7, "Lead", "level"),
      text(LEFT - 7, middle + 7, `±${reach}`, "level"),
      this.#twoToned("leads", steps.join(""), this.bottom - this.strip, this.bottom),
    ];
  }

  /** A trace and its area, in the home team's colour above the middle and the visitors' below. */
  #twoToned(name, trace, top, bottom) {
    const middle = (top + bottom) / 2;
    const start = `M${this.x(this.points[0].elapsed)},${middle}`;
    const halves = SIDES.map((side) => {
      const half = { y: side === "home" ? top : middle, width: this.width, height: middle - top };
      return svg(
        "g",
        { class: side, "clip-path": `url(#${name}-${side})` },
        svg("clipPath", { id: `${name}-${side}` }, svg("rect", half)),
        svg("path", { class: "area", d: `${start}${trace}V${middle}Z` }),
        trace.startsWith("L") && svg("path", { class: "trace", d: `M${trace.slice(1)}` }),
      );
    });
    return svg("g", { class: name }, halves);
  }

  #flag(point, rank) {
    const [x, y] = [this.x(point.elapsed), this.y(point.p_home)];
    return svg("g", { class: `flag ${favoured(point.p_change)}` }, svg("circle", { cx: x, cy: y, r: 9 }), text(x, y, rank, "centred"));
  }
}
