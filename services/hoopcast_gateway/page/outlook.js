// What else the latest update forecasts: the final margin and total, the lines, and the series.

import { byId, html, show } from "./dom.js";
import { chanceOf, count, favoured, gameClock, lead, percent, teamOf } from "./words.js";

const SOURCES = {
  line: "the betting line",
  players: "player ratings",
  rating: "team ratings",
  home_court: "home court alone",
  neutral_court: "a neutral court",
};

const tile = (title, value, note) =>
  html("div", {}, html("dt", {}, title), html("dd", {}, html("b", {}, value), html("small", {}, note)));

function likelier(game, pHome) {
  const side = favoured(pHome - 0.5);
  return `${teamOf(game, side)} ${percent(chanceOf(side, pHome))}`;
}

export function drawOutlook(game, points) {
  const { pregame, projection, series } = game;
  const age = pregame.age_days > 1 ? `, ${count(pregame.age_days, "day")} old` : "";
  show(
    byId("outlook"),
    tile("Before tip-off", likelier(game, pregame.p_home), `from ${SOURCES[pregame.source]}${age}`),
    projection && projected(game, projection),
    game.status === "final" && points.length > 0 && lowPoint(game, points),
    series && tile("To win the series", likelier(game, series.p_home), standing(game, series)),
  );
}

function projected(game, { margin, margin_low, margin_high, total, total_low, total_high, ...lines }) {
  const { line_margin, p_home_covers, line_total, p_over } = lines;
  return [
    tile(
      "Final margin",
      lead(game, margin, 1),
      `80%: ${lead(game, margin_low)} to ${lead(game, margin_high)}`,
    ),
    tile("Final total", total.toFixed(0), `80%: ${total_low.toFixed(0)} to ${total_high.toFixed(0)}`),
    p_home_covers !== null &&
      tile("To cover", likelier(game, p_home_covers), `line: ${lead(game, line_margin, 1)}`),
    p_over !== null && tile("To go over", percent(p_over), `line: ${line_total.toFixed(1)}`),
  ];
}

function lowPoint(game, points) {
  const winner = favoured(game.p_home - 0.5);
  const chance = (point) => chanceOf(winner, point.p_home);
  const lowest = points.reduce((low, point) => (chance(point) < chance(low) ? point : low));
  return tile(
    "Winner’s low point",
    `${teamOf(game, winner)} ${percent(chance(lowest))}`,
    `at ${gameClock(lowest)}`,
  );
}

function standing(game, { home_wins, away_wins }) {
  const score = `${Math.max(home_wins, away_wins)}–${Math.min(home_wins, away_wins)}`;
  return home_wins === away_wins
    ? `came in level at ${score}`
    : `${teamOf(game, favoured(home_wins - away_wins))} came in ${score} up`;
}
