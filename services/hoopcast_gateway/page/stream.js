// What the page knows of tonight, kept up to date from the gateway's events.

import { Api } from "./api.js";
import { league } from "./league.js";
import { Story } from "./story.js";

const SILENCE = 15_000;
// A page that is left on asks for the state again now and then, so that last night's games leave it.
const STREAM_LIFE = 600_000;
const RETRY = 2000;

export class Stream {
  run = undefined; // null: the gateway has none
  runs = [];
  feed = null;
  games = new Map();
  highlights = new Map();
  scores = { rolling: [], calibration: [] };
  #wantedRun;
  #story;
  #source;
  #openedAt;
  #heardAt = Date.now();
  #clockAhead = 0;

  /** With no run wanted, the stream follows the latest. `delay` is in seconds. */
  constructor(wantedRun, changed, delay = 0) {
    this.#wantedRun = wantedRun;
    this.changed = changed;
    this.api = new Api(delay, changed);
    this.#open();
    setInterval(() => this.#watch(), 1000);
  }

  get lost() {
    return Date.now() - this.#heardAt > SILENCE;
  }

  get teams() {
    return this.api.peek("teams").data ?? {};
  }

  /** The teams of a season, under their names of the day. */
  teamsIn(season) {
    return (season && this.api.peek("teams", { season }).data) || this.teams;
  }

  /** Move to another run. A stream that is on that run by default is left open for as long as it is. */
  follow(run) {
    if (run === this.#wantedRun || (!this.#wantedRun && run === this.run)) return;
    if (run && run !== this.run) Object.assign(this, { run: undefined, games: new Map() });
    this.#wantedRun = run;
    this.#open();
  }

  /** Why a game may be behind the real one, if it may. It goes by the gateway's clock, not this device's. */
  staleness(game) {
    if (game.status !== "live") return null;
    const now = Date.now() + this.#clockAhead - this.api.delay * 1000;
    if (now - Date.parse(game.published_at) > SILENCE) return "silent";
    return game.stale ? "stale" : null;
  }

  /** The story of a game, whether or not it is one of tonight's. What it lacks is fetched. */
  storyOf({ game_id, run }) {
    if (this.#story?.gameId !== game_id || this.#story.run !== run) {
      this.#story = new Story(this.api, game_id, run);
    }
    return this.#story.refresh(this.latestOf(this.#story));
  }

  /** The last update of a story's game, unless the stream's game of that id is another run's. */
  latestOf({ gameId, run, report }) {
    return this.run === (run ?? report?.run ?? "live") ? this.games.get(gameId) : undefined;
  }

  #storyAbout({ game_id }) {
    return this.#story && this.latestOf(this.#story)?.game_id === game_id ? this.#story : null;
  }

  #open() {
    this.#source?.close();
    this.#source = new EventSource(this.api.url("events", { run: this.#wantedRun }));
    this.#openedAt = Date.now();
    this.#on("pulse", ({ now, runs, feed }) => {
      this.#clockAhead = Date.parse(now) - Date.now();
      Object.assign(this, { runs, feed });
      this.#learnLeague();
    });
    this.#on("state", ({ run, games, scores, highlights }) => {
      Object.assign(this, { run, scores });
      this.games = new Map(games.map((game) => [game.game_id, game]));
      this.highlights = new Map(highlights.map((highlight) => [highlight.id, highlight]));
    });
    this.#on("scores", (scores) => (this.scores = scores));
    this.#on("highlight", (highlight) => {
      if (highlight.withdrawn) this.highlights.delete(highlight.id);
      else this.highlights.set(highlight.id, highlight);
    });
    this.#on("outside", (forecast) => this.#storyAbout(forecast)?.extend(forecast.source, forecast));
    this.#on("evaluation", (evaluation) => this.#storyAbout(evaluation)?.settle());
    this.#on("update", (update) => {
      this.games.set(update.game_id, update);
      this.#storyAbout(update)?.take(update);
    });
  }

  async #learnLeague() {
    if (league.name) return;
    Object.assign(league, await this.api.get("league").catch(() => null)); // The next pulse asks again.
    this.changed();
  }

  #on(name, take) {
    this.#source.addEventListener(name, (event) => {
      this.#heardAt = Date.now();
      take(JSON.parse(event.data));
      this.changed();
    });
  }

  // The browser reconnects by itself, except after a proxy's error page or on a connection that just hangs.
  #watch() {
    const reopenAfter =
      this.#source.readyState === EventSource.CLOSED ? RETRY : this.lost ? SILENCE : STREAM_LIFE;
    if (Date.now() - this.#openedAt > reopenAfter) this.#open();
    this.changed();
  }
}
