// The bar at the top: the views, the games' origin, the run and the delay.

import { MAX_DELAY, address, delay, linkTo, setDelay } from "./address.js";
import { byId, offer, show } from "./dom.js";
import { league } from "./league.js";
import { count } from "./words.js";

const ORIGINS = { live: "Live", replay: "Replay", simulated: "Simulated" };

export function drawMasthead({ view, asked, game, stream }) {
  show(byId("league"), league.title);
  for (const link of byId("views").children) {
    link.setAttribute("aria-current", link.dataset.view === view && "page");
  }
  const origin = view === "tonight" || game?.origin !== "live" ? game?.origin : undefined;
  const badge = byId("origin");
  badge.hidden = !origin;
  badge.dataset.origin = origin;
  show(badge, ORIGINS[origin]);

  const runs = stream.runs.map(({ run, title, games }) => [run, `${title} · ${count(games, "game")}`]);
  const wanted = asked.run ?? (asked.game ? stream.run : "");
  byId("runs").hidden = view !== "tonight" || (runs.length < 2 && !asked.run);
  const gone = wanted && !runs.some(([run]) => run === wanted) ? [[wanted, "A run that is not held"]] : [];
  offer(byId("runs"), [["", "Latest run"], ...runs, ...gone], wanted ?? "");
}

byId("runs").addEventListener("change", ({ target }) => location.assign(linkTo({ run: target.value })));

const delayField = byId("delay");
Object.assign(delayField, { max: MAX_DELAY, value: delay || "" });
delayField.addEventListener(
  "change",
  () => delayField.reportValidity() && setDelay(Number(delayField.value)),
);

// A link may be far down the page, and what it leads to starts at the top.
addEventListener("hashchange", () => scrollTo(0, 0));
