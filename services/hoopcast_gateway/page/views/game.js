// One game: the one that the address names, from tonight or from the history, or else the best of tonight's.

import { drawCards, inOrder } from "../cards.js";
import { drawCorrections } from "../corrections.js";
import { drawCredit } from "../credit.js";
import { drawCurve } from "../curve.js";
import { byId, html, prose, show } from "../dom.js";
import { drawHighlights } from "../highlights.js";
import { drawOutlook } from "../outlook.js";
import { drawScoreboard } from "../scoreboard.js";
import { drawScores } from "../scores.js";
import { setTeamColours } from "../teams.js";
import { asFinal, sentence } from "../words.js";

const PUBLISHED = {
  live: "Published live",
  replay: "Published in a replay",
  simulated: "Published in a simulation",
};

let shown;

/** Gives the game drawn, if any, and whether it is from before tonight. */
export function drawGame(asked, stream) {
  const named = asked.game && stream.storyOf({ game_id: asked.game, run: asked.run });
  stream.follow(asked.run ?? (named ? (named.report?.run ?? "live") : ""));
  const tonight = inOrder(stream.games.values());
  const latest = (shown = named ? stream.latestOf(named) : chosen(tonight, stream));
  const story = named || (latest && stream.storyOf(latest));
  const game = story && gameOf(story, latest);
  const isPast = Boolean(named?.report && !latest);

  const isExplained = drawFeed(stream, asked, game);
  drawAbsence(!game && !isExplained, named, stream);
  byId("chosen").hidden = !game;
  if (!game) return { isPast };

  byId("cards").hidden = byId("scores").hidden = isPast;
  setTeamColours(byId("chosen"), game);
  const parts = [
    () => isPast || drawCards(tonight, game, stream),
    () => drawScoreboard(game, stream),
    () => drawCurve(game, story),
    () => drawCorrections(game, story.corrections),
    () => drawOutlook(game, story),
    () => show(byId("provenance"), provenance(game, story.report)),
    () => drawCredit(game, story.report?.players),
    () => drawHighlights(isPast ? story.report.highlights : [...stream.highlights.values()]),
    () => drawScores(stream.scores),
  ];
  for (const drawPart of parts) {
    try {
      drawPart();
    } catch (error) {
      reportError(error); // A part that cannot be drawn leaves the others as they should be.
    }
  }
  return { game, isPast };
}

/** The page stays with a live game to a minute past its end, then moves on. */
function chosen(games, stream) {
  const last = stream.games.get(shown?.game_id);
  const newest = Math.max(...games.map((game) => Date.parse(game.published_at)));
  const justEnded = last?.status === "final" && newest - Date.parse(last.published_at) < 60_000;
  const live = games.filter((game) => game.status === "live" && !stream.staleness(game));
  const [tensest] = live.toSorted((a, b) => b.leverage - a.leverage);
  const stays = justEnded || live.includes(last) || (last?.status === "live" && !tensest);
  return stays ? last : (tensest ?? games[0]);
}

/** The game as an update with its teams' names. One that was never published ends as its curve does. */
function gameOf({ report, points }, latest = report?.latest) {
  if (!report?.game) return latest;
  const { status, origin, pregame } = report;
  return { ...points.at(-1), ...asFinal(report.game), status, origin, pregame, ...latest };
}

function provenance(game, report) {
  if (!report?.source) return null;
  const how = report.source === "computed" ? "Computed afterwards from the plays" : PUBLISHED[game.origin];
  return [`${how}, by the model `, html("code", {}, report.model), "."];
}

/** Say why there are no live games, if live ingest has told us. A replay has nothing to do with the feed. */
function drawFeed({ feed, run }, asked, game) {
  const isLive = (asked.run || run || "live") === "live" && run !== undefined;
  const isWanted = !asked.game || game?.status === "live";
  const says = Boolean(feed) && isLive && isWanted && (feed.state !== "following" || !game);
  const box = byId("feed");
  box.hidden = !says;
  box.dataset.state = feed?.state;
  box.classList.toggle("alone", !game);
  show(box, says && prose(feed.message));
  return says;
}

function drawAbsence(isAbsent, named, stream) {
  show(byId("absence"), isAbsent && whyAbsent(named, stream));
  byId("elsewhere").hidden =
    !byId("absence").hasChildNodes() && !byId("feed").matches(".alone:not([hidden])");
}

function whyAbsent(named, stream) {
  if (!named)
    return stream.run !== undefined && "No games yet. They appear here as soon as the stream has one.";
  if (named.error)
    return [html("b", {}, "This game cannot be opened."), " ", prose(sentence(named.error.message))];
  return named.report ? "There is nothing to show of this game yet." : "Loading the game…";
}
