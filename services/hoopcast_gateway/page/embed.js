// One game's graphic alone. It is hidden whenever it might be wrong, since it may be on air.

import { Chart } from "./chart.js";
import { byId, html, show } from "./dom.js";
import { league } from "./league.js";
import { Stream } from "./stream.js";
import { setTeamColours } from "./teams.js";
import { SIDES, asFinal, chanceOf, hasStarted, percent, progress, teamOf } from "./words.js";

const PARAMETERS = ["game", "team", "view", "delay", "run"];
const VIEWS = ["bar", "curve"];
const MAX_DELAY = 600;
const ORIGINS = { replay: "Replay: ", simulated: "Simulated: " };

const query = new URLSearchParams(location.search);
const [gameId, team, view] = [query.get("game"), query.get("team")?.toUpperCase(), query.get("view") ?? "bar"];
const run = query.get("run") || undefined;
const delay = Number(query.get("delay") ?? 0);
let stream, shown;

/** What is wrong with the address, if anything. A delay that cannot be read must not become none. */
function mistake() {
  const unknown = [...query.keys()].find((name) => !PARAMETERS.includes(name));
  if (unknown) return `There is no parameter ${unknown}. Use ${PARAMETERS.join(", ")}.`;
  if (!gameId === !team) return "Name one game, as in /embed?team=BOS or /embed?game=ID.";
  if (!VIEWS.includes(view)) return "The view must be bar or curve.";
  if (!(delay >= 0 && delay <= MAX_DELAY)) return `The delay must be from 0 to ${MAX_DELAY} seconds.`;
  const codes = Object.keys(stream?.teams ?? {});
  if (team && codes.length && !codes.includes(team) && !chosen())
    return `${team} is no team's code. Use one such as ${codes[0]}.`;
}

/** A team's game under way, and the same one while it lasts; or else its game with the latest news. */
function chosen() {
  if (gameId) return stream.games.get(gameId) ?? finished();
  const games = [...stream.games.values()]
    .filter((game) => SIDES.some((side) => teamOf(game, side).toUpperCase() === team))
    .sort((a, b) => Date.parse(b.published_at) - Date.parse(a.published_at));
  const live = games.filter((game) => game.status === "live" && !stream.staleness(game));
  return live.find((game) => game.game_id === shown?.game_id) ?? live[0] ?? games[0];
}

/** The named game, if it is not one of tonight's. Only a final can be shown with no updates. */
function finished() {
  if (stream.run === undefined) return;
  const { report, points } = stream.storyOf({ game_id: gameId, run });
  if (report?.status !== "final") return;
  const p_home = Number(report.game.home_score > report.game.away_score);
  return { elapsed: 0, ...points.at(-1), ...asFinal(report.game), p_home, run, game_id: gameId, origin: report.origin };
}

function draw() {
  const wrong = mistake();
  byId("mistake").hidden = !wrong;
  show(byId("mistake"), wrong);
  const game = (shown = wrong ? undefined : chosen());
  const graphic = byId("graphic");
  graphic.hidden = !game || !league.name || stream.lost || Boolean(stream.staleness(game));
  if (graphic.hidden) return;

  setTeamColours(graphic, game);
  drawFigures(game);
  if (view === "curve") {
    const chart = new Chart(byId("plot"), game, stream.storyOf(game).points, []);
    chart.mark();
    byId("plot").replaceChildren(chart.element);
  }
}

function drawFigures(game) {
  const name = (side) => html("span", { class: "team" }, teamOf(game, side));
  const score = (side) => hasStarted(game) && html("b", {}, game[`${side}_score`]);
  show(
    byId("score"),
    html("span", { class: "away" }, name("away"), score("away")),
    html("span", {}, progress(game)),
    html("span", { class: "home" }, score("home"), name("home")),
  );
  const [away, home] = SIDES.map((side) => html("b", { class: side }, percent(chanceOf(side, game.p_home))));
  const label = game.origin in ORIGINS ? `${ORIGINS[game.origin]}chance to win` : "Chance to win";
  show(byId("chances"), away, html("small", {}, label), home);
  for (const part of byId("bar").children) {
    part.style.setProperty("--chance", 100 * chanceOf(part.className, game.p_home));
  }
}

// A frame that is out of sight gets no animation frames, and must still not come back with an old score.
let timer;
function redraw() {
  timer ??= setTimeout(() => {
    timer = undefined;
    draw();
  }, 20);
}

document.documentElement.dataset.view = view;
if (!mistake()) stream = new Stream(run ?? "", redraw, delay);
addEventListener("resize", redraw);
draw();
