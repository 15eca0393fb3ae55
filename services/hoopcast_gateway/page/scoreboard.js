// The chosen game's teams, score, clock and chances.

import { linkTo } from "./address.js";
import { byId, html, show } from "./dom.js";
import {
  SIDES,
  chanceOf,
  dayName,
  gameClock,
  hasChances,
  hasStarted,
  isBeaten,
  percent,
  progress,
  teamOf,
} from "./words.js";

export const STAGES = {
  preseason: "Preseason",
  regular: "Regular season",
  all_star: "All-Star",
  cup_final: "Cup final",
  play_in: "Play-in",
  playoffs: "Playoffs",
};

/** What sets a game apart from an ordinary one of the regular season, if anything does. */
export const occasionOf = (game) => game.stage !== "regular" && (game.occasion || STAGES[game.stage]);

export function statusOf(game, stream) {
  const staleness = stream.staleness(game);
  const badge = staleness && html("span", { class: "badge warning" }, "Stale");
  return html("span", { class: `status ${staleness ?? game.status}` }, progress(game), badge);
}

export function drawScoreboard(game, stream) {
  const [away, home] = SIDES.map((side) => team(game, side, stream.teams));
  const day = (game.origin === "replay" || game.status === "final") && game.date;
  const middle = html(
    "div",
    { class: "middle" },
    statusOf(game, stream),
    game.status === "postponed" && hasStarted(game) && html("small", {}, `at ${gameClock(game)}`),
    occasionOf(game) && html("small", {}, occasionOf(game)),
    day && html("small", {}, html("a", { href: linkTo({ date: day }) }, dayName(day))),
    game.joined_late && html("small", {}, "Joined late"),
  );
  show(byId("scoreboard"), away, middle, home);
  document.title = `${teamOf(game, "away")} at ${teamOf(game, "home")} · ${progress(game)} · hoopcast`;
}

function team(game, side, names) {
  const code = game[`${side}_team`];
  const name = game[`${side}_name`] ?? names[code];
  const hasWon = game.status === "final" && !isBeaten(game, side);
  const isNewcomer = game.origin !== "simulated" && game.stage === "regular";
  const href = (Object.hasOwn(names, code) || isNewcomer) && linkTo({ team: code, season: game.season });
  const hasBall = game.status === "live" && game.possession === side;
  const ball = hasBall && html("span", { class: "ball", role: "img", title: "Has the ball" });
  return html(
    "div",
    { class: `team ${side}${isBeaten(game, side) ? " beaten" : ""}` },
    html(
      href ? "a" : "div",
      { class: "name", ...(href && { href }) },
      html("small", {}, name?.city),
      html("b", {}, name?.nickname || code),
    ),
    html("b", { class: "chance" }, hasChances(game) ? percent(chanceOf(side, game.p_home)) : hasWon && "Won"),
    html("div", { class: "score" }, hasStarted(game) && game[`${side}_score`], ball),
  );
}
