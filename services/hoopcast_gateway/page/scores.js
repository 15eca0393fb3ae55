// The rolling scores, and the reliability diagram.

import { byId, html, show, svg } from "./dom.js";
import { count } from "./words.js";

const [SIZE, EDGE] = [200, 40];

export function drawScores({ rolling, calibration }) {
  const rows = rolling.filter((score) => score.window === byId("window").value);
  const models = [...new Set([...calibration, ...rows].map(({ model }) => model))];
  const series = (model) => `model-${models.indexOf(model)}`;
  rows.sort((a, b) => models.indexOf(a.model) - models.indexOf(b.model));
  show(
    byId("rolling"),
    rows.length ? table(rows, series) : html("p", { class: "note" }, "No game has been scored yet."),
  );
  show(byId("reliability"), calibration.length > 0 && diagram(calibration, series));
}

function table(rows, series) {
  const titles = ["Model", "Games", "Brier", "Log loss", "Vs default"];
  const trained = Math.max(...rows.map((row) => row.games_trained_on));
  const body = rows.map((row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row", class: series(row.model) }, row.model),
      html("td", {}, row.games.toLocaleString("en")),
      estimate(row.brier),
      estimate(row.log_loss),
      row.versus_default.mean === 0 ? html("td", {}, "–") : estimate(row.versus_default, "always"),
    ),
  );
  const head = html(
    "tr",
    {},
    titles.map((title) => html("th", { scope: "col" }, title)),
  );
  return [
    html("table", {}, html("thead", {}, head), html("tbody", {}, body)),
    html(
      "p",
      { class: "note" },
      "Lower is better; a coin toss has a Brier score of 0.25. Ranges are 95% intervals.",
      trained > 0 && ` A model was trained on ${trained} of these games, which flatters it.`,
    ),
  ];
}

function estimate({ mean, low, high }, signDisplay = "auto") {
  const figure = new Intl.NumberFormat("en", { minimumFractionDigits: 3, signDisplay }).format;
  return html(
    "td",
    {},
    html("b", {}, figure(mean)),
    low !== null && html("small", {}, `${figure(low)} to ${figure(high)}`),
  );
}

function diagram(calibration, series) {
  const x = (p) => EDGE + p * SIZE;
  const y = (p) => (1 - p) * SIZE;
  const grid = [0, 0.5, 1].map((p) => [
    svg("path", { class: "rule", d: `M${x(p)},0V${SIZE}M${EDGE},${y(p)}h${SIZE}` }),
    svg("text", { class: "centred", x: x(p), y: SIZE + 12 }, `${p * 100}%`),
    svg("text", { class: "level", x: EDGE - 7, y: y(p) }, `${p * 100}%`),
  ]);
  const curves = calibration.map(({ model, p_home, home_won }) => {
    const dots = p_home.map((p, i) => [x(p), y(home_won[i])]);
    return svg(
      "g",
      { class: series(model) },
      svg("polyline", { class: "trace", points: dots.join(" ") }),
      dots.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.5 }, svg("title", {}, model))),
    );
  });
  const ideal = svg("path", { class: "even", d: `M${x(0)},${y(0)}L${x(1)},${y(1)}` });
  const picture = {
    viewBox: `0 -8 ${EDGE + SIZE + 18} ${SIZE + 28}`,
    role: "img",
    "aria-label": "Reliability diagram",
  };
  const caption = `How often the home team won (up) for each chance it was given (across), in ${count(calibration[0].games, "game")}.`;
  return [svg("svg", picture, grid, ideal, curves.reverse()), html("figcaption", { class: "note" }, caption)];
}
