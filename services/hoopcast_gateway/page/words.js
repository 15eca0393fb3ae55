// Numbers and times, as a scoreboard shows them.

import { league } from "./league.js";

export const SIDES = ["away", "home"];

export const chanceOf = (side, pHome) => (side === "home" ? pHome : 1 - pHome);
export const favoured = (homeEdge) => (homeEdge >= 0 ? "home" : "away");
/** The team's code on the day of the game, where that is known. */
export const teamOf = (game, side) => game[`${side}_name`]?.code ?? game[`${side}_team`];
export const fullName = ({ city, nickname }) => `${city} ${nickname}`.trim();
export const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}.`;
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Rounding never makes a certainty, and the two sides add up to 100. */
export function percent(p) {
  if (p > 0 && p < 0.01) return "<1%";
  if (p > 0.99 && p < 1) return ">99%";
  const fromEven = Math.round(Math.abs(p - 0.5) * 100 + 1e-9);
  return `${50 + Math.sign(p - 0.5) * fromEven}%`;
}

/** The likelier winner and its chance, as `BOS 63%`. */
export function likelier(game, pHome) {
  const side = favoured(pHome - 0.5);
  return `${teamOf(game, side)} ${percent(chanceOf(side, pHome))}`;
}

export function periodName(period) {
  const overtime = period - league.periods;
  return overtime <= 0 ? `Q${period}` : overtime === 1 ? "OT" : `${overtime}OT`;
}

export const minutes = (clock) =>
  `${Math.floor(clock / 60)}:${String(Math.floor(clock % 60)).padStart(2, "0")}`;

export const gameClock = ({ period, clock }) =>
  `${periodName(period)} ${clock < 60 ? clock.toFixed(1) : minutes(clock)}`;

/** A date such as `2016-06-19`, as the reader's device writes it. */
export const dayName = (date, style = { dateStyle: "medium" }) =>
  new Date(`${date}T12:00`).toLocaleDateString([], style);

export function signed(number, digits = 0) {
  const size = Math.abs(number).toFixed(digits);
  return Number(size) ? `${number < 0 ? "−" : "+"}${size}` : size;
}

/** The chance that is left to a team whose odds against are `odds`, with a decimal where it is small. */
export function lowPoint(odds) {
  const chance = 100 / (1 + odds);
  return chance < 0.1 ? "<0.1%" : `${chance.toFixed(chance < 10 ? 1 : 0)}%`;
}

/** A game of the history, with the fields of an update that say how it ended. */
export const asFinal = (summary) => ({
  status: "final",
  period: league.periods + (summary.overtimes ?? 0),
  ...summary,
});

export function progress(game) {
  if (game.status === "live") return gameClock(game);
  if (game.status === "final")
    return game.period > league.periods ? `Final/${periodName(game.period)}` : "Final";
  if (game.status === "postponed") return hasStarted(game) ? "Suspended" : "Postponed";
  // Some languages write the year 1 for a time that is not set.
  const start = game.origin === "live" && Date.parse(game.pregame.starts_at) > 0 && game.pregame.starts_at;
  const when = { weekday: "short", hour: "numeric", minute: "2-digit" };
  return start ? new Date(start).toLocaleString([], when) : "Scheduled";
}

export const isBeaten = (game, side) =>
  game.status === "final" && side !== favoured(game.home_score - game.away_score);
export const hasChances = (game) => game.status === "live" || game.status === "scheduled";
export const hasStarted = (game) => game.status === "live" || game.status === "final" || game.elapsed > 0;

/** A home margin as `BOS by 4.5`. */
export function lead(game, margin, digits = 0) {
  const points = Math.abs(margin).toFixed(digits);
  return Number(points) ? `${teamOf(game, favoured(margin))}\u00a0by\u00a0${points}` : "even";
}

/** A change in the home team's chance as `BOS +12%`. */
export function swing(game, change) {
  const points = Math.abs(change) * 100;
  return `${teamOf(game, favoured(change))} +${points.toFixed(points < 10 ? 1 : 0)}%`;
}
