// The figures under the curve: what else is forecast, and what stood out once the game is over.

import { byId, html, show } from "./dom.js";
import {
  SIDES,
  chanceOf,
  count,
  favoured,
  gameClock,
  lead,
  likelier,
  lowPoint,
  percent,
  signed,
  teamOf,
} from "./words.js";

const SOURCES = {
  line: "the betting line",
  players: "player ratings",
  rating: "team ratings",
  home_court: "home court alone",
  neutral_court: "a neutral court",
};

const tile = (title, value, note) =>
  html("div", {}, html("dt", {}, title), html("dd", {}, html("b", {}, value), html("small", {}, note)));

export function drawOutlook(game, { points, report }) {
  const { pregame, projection, series, playoffs } = game;
  byId("outlook").hidden = game.status === "postponed";
  const age = pregame?.age_days > 1 ? `, ${count(pregame.age_days, "day")} old` : "";
  show(
    byId("outlook"),
    pregame &&
      tile("Before tip-off", likelier(game, pregame.p_home), `from ${SOURCES[pregame.source]}${age}`),
    pregame?.injuries?.absences.length > 0 && whoIsOut(game, pregame.injuries),
    projection && projected(game, projection),
    game.status === "final" && points.length > 0 && lookingBack(game, points, report),
    series && tile("To win the series", likelier(game, series.p_home), standing(game, series)),
    playoffs && SIDES.map((side) => atStake(game, side, playoffs[side])),
  );
}

function whoIsOut(game, { margin_change, absences }) {
  const named = absences.map(({ name, status }) => `${name} (${status.replaceAll("_", " ")})`);
  return tile("Injuries favour", lead(game, margin_change, 1).replace("even", "Neither"), named.join(", "));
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

function lookingBack(game, points, { excitement, comeback, player_of_the_game: best }) {
  const winner = favoured(game.home_score - game.away_score);
  const chance = (point) => chanceOf(winner, point.p_home);
  const plays = points.filter((point) => point.kind === "play");
  const [lowest] = plays.toSorted((a, b) => chance(a) - chance(b));
  return [
    lowest &&
      tile("Winner’s low point", `${teamOf(game, winner)} ${lowPoint(comeback)}`, `at ${gameClock(lowest)}`),
    excitement != null && tile("Excitement", excitement.toFixed(1), "all swings, added up"),
    best &&
      tile(
        "Player of the game",
        best.name,
        `${signed(best.wpa * 100)}% to ${teamOf(game, best.side)}’s chance`,
      ),
  ];
}

function atStake(game, side, { p_now, p_after_win, p_after_loss }) {
  const worth = `${percent(p_after_win)} with a win, ${percent(p_after_loss)} with a loss`;
  return tile("To make the playoffs", `${teamOf(game, side)} ${percent(p_now)}`, worth);
}

function standing(game, { home_wins, away_wins }) {
  const score = `${Math.max(home_wins, away_wins)}–${Math.min(home_wins, away_wins)}`;
  return home_wins === away_wins
    ? `came in level at ${score}`
    : `${teamOf(game, favoured(home_wins - away_wins))} came in ${score} up`;
}
