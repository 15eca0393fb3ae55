// Tonight's games, a card each.

import { arrange, byId, html, show } from "./dom.js";
import { statusOf } from "./scoreboard.js";
import { dress } from "./teams.js";
import { SIDES, chanceOf, hasStarted, percent, teamOf } from "./words.js";

const MOST_CARDS = 48;
const STATUSES = ["live", "scheduled", "final", "postponed"];

let cards = new Map();

/** A card moves only when its game's status changes. */
export function inOrder(games) {
  const start = (game) => Date.parse(game.pregame.starts_at) || 0;
  return [...games].sort(
    (a, b) =>
      STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) ||
      (a.status === "final"
        ? Date.parse(b.published_at) - Date.parse(a.published_at)
        : start(a) - start(b)) ||
      a.game_id.localeCompare(b.game_id, "en", { numeric: true }),
  );
}

export function drawCards(games, chosen, stream) {
  cards = new Map(games.slice(0, MOST_CARDS).map((game) => [game.game_id, drawCard(game, chosen, stream)]));
  arrange(byId("cards"), [...cards.values()]);
}

function drawCard(game, chosen, stream) {
  const href = `#${new URLSearchParams({ game: game.game_id })}`;
  const card = cards.get(game.game_id) ?? html("a", { class: "card", href });
  card.setAttribute("aria-current", game === chosen);
  card.style.setProperty("--p-home", game.p_home);
  dress(card, game);
  show(
    card,
    statusOf(game, stream),
    SIDES.map((side) => teamRow(game, side)),
    html("span", { class: "split" }),
  );
  return card;
}

function teamRow(game, side) {
  const chance = chanceOf(side, game.p_home);
  return html(
    "span",
    { class: `team ${side}${chance === 0 ? " beaten" : ""}` },
    html("b", {}, teamOf(game, side)),
    html("span", { class: "chance" }, game.status !== "final" && percent(chance)),
    html("b", {}, hasStarted(game) && game[`${side}_score`]),
  );
}
