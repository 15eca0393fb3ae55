// The curve, its biggest plays, and the play that the reader points at.

import { Chart } from "./chart.js";
import { byId, html, show } from "./dom.js";
import { league } from "./league.js";
import { legend } from "./legend.js";
import { favoured, gameClock, hasStarted, likelier, progress, sentence, swing, teamOf } from "./words.js";

const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -25, PageUp: 25 };
const COLOURS = 5;

// The plays that one correction revises share its seq.
const keyOf = (point) => `${point.seq}:${point.play_number}`;

const frame = byId("curve");
let game, story, chart, drawnFrom;
let pointed = null;

function zoomOf() {
  const { value } = byId("zoom").querySelector(":checked");
  return value === "period" ? league.period_seconds : Number(value);
}

export function drawCurve(newGame, newStory) {
  if (newStory !== story) {
    pointed = null;
    byId("zoom").querySelector("input").checked = true;
  }
  [game, story] = [newGame, newStory];
  const { points, biggest, report, sources } = story;
  const missing = whyNoCurve();
  show(byId("no-curve"), missing);
  byId("drawing").hidden = Boolean(missing);
  byId("plays").hidden = Boolean(missing);
  if (missing) return;
  show(byId("last-period"), `Last ${league.period_seconds / 60} min`);

  const inputs = [
    points,
    report,
    sources,
    league.name,
    game.seq,
    zoomOf(),
    frame.clientWidth,
    frame.clientHeight,
  ];
  if (inputs.some((input, i) => input !== drawnFrom?.[i])) {
    drawnFrom = inputs;
    const others = sources.map((other, i) => ({ ...other, series: `source-${i % COLOURS}` }));
    chart = new Chart(frame, game, points, biggest, { zoom: zoomOf(), others });
    frame.replaceChildren(chart.element);
    const lines = others.map(({ source, series }) => [source, series]);
    show(byId("sources"), lines.length > 0 && legend([["hoopcast", "ours"], ...lines]));
  }
  show(byId("biggest"), biggest.length ? biggest.map(bigPlay) : html("li", { class: "note" }, "None yet."));
  pointAt(pointOf(pointed));
}

function whyNoCurve() {
  if (game.status === "postponed" && !hasStarted(game)) return "This game has been postponed.";
  if (story.points.length > 0) return null;
  if (story.report?.status === "final") return "Only the result of this game is stored, so it has no curve.";
  return story.error ? `The plays cannot be loaded. ${sentence(story.error.message)}` : "Loading the plays…";
}

const pointOf = (key) => story.points.find((point) => keyOf(point) === key);

/** Files of possessions have no words. */
function textOf({ text, kind, play_kind, side }) {
  if (text || kind !== "play") return text;
  return `${side ? teamOf(game, side) : ""} ${(play_kind ?? "play").replaceAll("_", " ")}`.trim();
}

function bigPlay(point, place) {
  const button = html(
    "button",
    { type: "button", "data-key": keyOf(point), class: favoured(point.p_change) },
    html("span", { class: "rank" }, place + 1),
    html("span", { class: "words" }, textOf(point), html("small", {}, gameClock(point), " · ", score(point))),
    html("b", {}, swing(game, point.p_change)),
  );
  return html("li", {}, button);
}

const score = (point) =>
  `${teamOf(game, "away")} ${point.away_score}, ${teamOf(game, "home")} ${point.home_score}`;

/** With no point, follow the latest play. */
function pointAt(point) {
  pointed = point ? keyOf(point) : null;
  chart.mark(point);
  const play = point ?? game;
  const chance = likelier(game, play.p_home);
  const text =
    play.kind === "correction"
      ? `Correction: ${play.text}`
      : textOf(play) || (play === game && progress(game)) || "";
  const moved = play.status !== "final" && Math.abs(play.p_change) >= 0.0005;
  show(
    byId("play"),
    html("b", {}, gameClock(play)),
    html("span", { class: "words" }, text),
    html(
      "span",
      { class: "figures" },
      [score(play), chance, moved && swing(game, play.p_change)].filter(Boolean).join(" · "),
    ),
  );
  frame.setAttribute("aria-valuemax", game.seq);
  frame.setAttribute("aria-valuenow", play.seq);
  frame.setAttribute("aria-valuetext", `${gameClock(play)}. ${text}. ${score(play)}. ${chance}`);
}

for (const name of ["pointerdown", "pointermove"]) {
  frame.addEventListener(name, (event) => pointAt(chart.nearest(event.clientX, event.clientY)));
}
frame.addEventListener("keydown", (event) => {
  const { points } = chart;
  const index = points.findIndex((point) => keyOf(point) === pointed);
  const from = index < 0 ? points.length - 1 : index;
  if (event.key in STEPS) pointAt(points[Math.min(Math.max(from + STEPS[event.key], 0), points.length - 1)]);
  else if (event.key === "Home") pointAt(points[0]);
  else if (event.key === "End" || event.key === "Escape") pointAt();
  else return;
  event.preventDefault();
});

const pointAtListed = ({ target }) => pointAt(pointOf(target.closest("button")?.dataset.key));
byId("biggest").addEventListener(
  "pointerover",
  (event) => event.pointerType === "mouse" && pointAtListed(event),
);
byId("biggest").addEventListener(
  "focusin",
  (event) => event.target.matches(":focus-visible") && pointAtListed(event),
);
byId("biggest").addEventListener("click", (event) => {
  pointAtListed(event);
  byId("drawing").scrollIntoView({ block: "nearest" });
});

for (const element of [frame, byId("biggest")]) {
  // A tap on the one takes the focus from the other, after it has chosen its play.
  element.addEventListener("focusout", ({ relatedTarget }) => {
    if (!relatedTarget?.closest("#curve, #biggest")) pointAt();
  });
  // A finger leaves as soon as it lifts, and its play should stay.
  element.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && pointAt());
}
