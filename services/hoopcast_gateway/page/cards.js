// Games as cards: tonight's beside the chosen game, and a day's from the history.

import { gameLink } from "./address.js";
import { arrange, byId, html, show } from "./dom.js";
import { occasionOf, statusOf } from "./scoreboard.js";
import { setTeamColours } from "./teams.js";
import { SIDES, chanceOf, fullName, hasChances, hasStarted, isBeaten, percent, teamOf } from "./words.js";

const MOST_CARDS = 48;
const STATUSES = ["live", "scheduled", "final", "postponed"];

let cards = new Map();
let lastChosen;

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
  const drawn = games.slice(0, MOST_CARDS).map((game) => drawCard(game, stream, cards.get(gameLink(game))));
  cards = new Map(drawn.map((card) => [card.getAttribute("href"), card]));
  const current = cards.get(gameLink(chosen));
  for (const card of drawn) card.setAttribute("aria-current", card === current);
  arrange(byId("cards"), drawn);
  if (current && current !== lastChosen) bringIntoView(current);
  lastChosen = current;
}

/** Scroll the cards, and never the page, which the reader may have moved. */
function bringIntoView(card) {
  const [list, box] = [card.parentElement, card].map((element) => element.getBoundingClientRect());
  const off = (start, end) =>
    box[start] < list[start] || box[end] > list[end]
      ? (box[start] + box[end] - list[start] - list[end]) / 2
      : 0;
  card.parentElement.scrollBy(off("left", "right"), off("top", "bottom"));
}

export function drawCard(game, stream, card = html("a", { class: "card", href: gameLink(game) })) {
  card.style.setProperty("--p-home", game.status === "final" ? Number(isBeaten(game, "away")) : game.p_home);
  setTeamColours(card, game);
  show(
    card,
    statusOf(game, stream),
    SIDES.map((side) => teamRow(game, side)),
    html("span", { class: `split ${game.status}` }),
    occasionOf(game) && game.occasion && html("small", {}, game.occasion),
    game.has_plays === false && html("small", {}, "Result only"),
  );
  return card;
}

function teamRow(game, side) {
  const name = game[`${side}_name`];
  return html(
    "span",
    { class: `team ${side}${isBeaten(game, side) ? " beaten" : ""}` },
    html("b", {}, name ? fullName(name) : teamOf(game, side)),
    html("span", { class: "chance" }, hasChances(game) && percent(chanceOf(side, game.p_home))),
    html("b", {}, hasStarted(game) && game[`${side}_score`]),
  );
}
