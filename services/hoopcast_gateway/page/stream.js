// What the page knows, kept up to date from the gateway's events.

import { getJson } from "./dom.js";

const SILENCE = 15_000;
// A page that is left on asks for the state again now and then, so that last night's games leave it.
const STREAM_LIFE = 600_000;
const RETRY = 2000;

export class Stream {
  run = undefined; // null: the gateway has none
  runs = [];
  games = new Map();
  scores = { rolling: [], calibration: [] };
  teams = {};
  #curve = {};
  #source;
  #openedAt;
  #heardAt = Date.now();
  #clockAhead = 0;

  constructor(wantedRun, changed) {
    this.url = `api/events${wantedRun ? `?${new URLSearchParams({ run: wantedRun })}` : ""}`;
    this.changed = changed;
    this.#open();
    setInterval(() => this.#watch(), 1000);
  }

  get lost() {
    return Date.now() - this.#heardAt > SILENCE;
  }

  /** Why a game may be behind the real one, if it may. It goes by the gateway's clock, not this device's. */
  doubt(game) {
    if (game.status !== "live") return null;
    if (Date.now() + this.#clockAhead - Date.parse(game.published_at) > SILENCE) return "silent";
    return game.stale ? "stale" : null;
  }

  /** The points of one game so far. Those that are missing are fetched. */
  curveOf(game) {
    if (this.#curve.run !== game.run || this.#curve.gameId !== game.game_id) {
      this.#curve = { run: game.run, gameId: game.game_id, points: [], seq: -1 };
    }
    if (this.#curve.seq < game.seq) this.#fetch(this.#curve);
    return this.#curve.points;
  }

  async #fetch(curve) {
    if (curve.busy) return;
    curve.busy = true;
    try {
      const query = new URLSearchParams({ run: curve.run });
      curve.points = await getJson(`api/games/${encodeURIComponent(curve.gameId)}/curve?${query}`);
      curve.seq = curve.points.at(-1)?.seq ?? -1;
      this.changed();
    } catch {
      // A later drawing asks again.
    }
    setTimeout(() => (curve.busy = false), 500);
  }

  #open() {
    this.#source?.close();
    this.#source = new EventSource(this.url);
    this.#openedAt = Date.now();
    this.#on("pulse", ({ now, runs }) => {
      this.#clockAhead = Date.parse(now) - Date.now();
      this.runs = runs;
    });
    this.#on("state", async ({ run, games, scores }) => {
      Object.assign(this, { run, scores, games: new Map(games.map((game) => [game.game_id, game])) });
      if (!Object.keys(this.teams).length) this.teams = await getJson("api/teams").catch(() => ({}));
    });
    this.#on("scores", (scores) => (this.scores = scores));
    this.#on("update", (update) => {
      this.games.set(update.game_id, update);
      const curve = this.#curve;
      // A correction may take points away, so that curve is left to be fetched.
      if (curve.gameId === update.game_id && update.seq === curve.seq + 1 && update.kind !== "correction") {
        curve.points.push(update);
        curve.seq = update.seq;
      }
    });
  }

  #on(name, take) {
    this.#source.addEventListener(name, async (event) => {
      this.#heardAt = Date.now();
      await take(JSON.parse(event.data));
      this.changed();
    });
  }

  // The browser reconnects by itself, except after a proxy's error page or on a connection that just hangs.
  #watch() {
    const patience =
      this.#source.readyState === EventSource.CLOSED ? RETRY : this.lost ? SILENCE : STREAM_LIFE;
    if (Date.now() - this.#openedAt > patience) this.#open();
    this.changed();
  }
}
