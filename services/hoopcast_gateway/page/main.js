// Draws the view that the address names, whenever the stream or the reader changes something.

import { MAX_DELAY, address, delay } from "./address.js";
import { byId, show } from "./dom.js";
import { drawMasthead } from "./masthead.js";
import { Stream } from "./stream.js";
import { drawBest } from "./views/best.js";
import { drawGame } from "./views/game.js";
import { drawGames } from "./views/games.js";
import { drawOdds } from "./views/odds.js";
import { drawPlayers } from "./views/players.js";

const VIEWS = new Map(
  Object.entries({ games: drawGames, best: drawBest, players: drawPlayers, odds: drawOdds }),
);
const STALE_NOTICES = {
  silent: "Nothing has come for this game in over 15 seconds. What you see may be out of date.",
  stale: "The feed for this game is not answering. What you see may be out of date.",
};

let frame, stream;

function redraw() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

function draw() {
  const asked = address();
  const view = asked.view ?? (asked.date || asked.team ? "games" : undefined);
  const drawView = VIEWS.get(view);
  byId("tonight").hidden = Boolean(drawView);
  byId("browse").hidden = !drawView;
  if (drawView) {
    stream.follow("live");
    drawView(asked, stream);
  }
  const { game, isPast } = drawView ? {} : drawGame(asked, stream);
  drawMasthead({ view: drawView ? view : isPast ? "games" : "tonight", asked, game, stream });
  show(byId("notice"), notice(game, drawView || isPast));
}

function notice(game, isPast) {
  if (stream.lost)
    return "The connection to hoopcast is lost. What you see may be out of date. Trying again…";
  if (game) return STALE_NOTICES[stream.staleness(game)];
  return !isPast && stream.run === undefined && "Connecting…";
}

if (delay === null) {
  show(byId("notice"), `The delay must be a number of seconds from 0 to ${MAX_DELAY}. Set it above.`);
} else {
  stream = new Stream(address().run ?? "", redraw, delay);
  for (const name of ["change", "resize", "hashchange"]) addEventListener(name, redraw);
  redraw();
}
