-- A game in a run, as its latest update left it.
CREATE TABLE run_games (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run            text NOT NULL,
    game_id        text NOT NULL,
    origin         text NOT NULL,
    date           date,
    season         text,
    home_team      text NOT NULL,
    away_team      text NOT NULL,
    seq            integer NOT NULL,
    status         text NOT NULL,
    home_score     smallint NOT NULL,
    away_score     smallint NOT NULL,
    joined_late    boolean NOT NULL,
    length         smallint,  -- in seconds, of a final whose plays are whole
    feed_p_home    bytea,  -- the feed's own probabilities, packed as in closed_seconds
    default_p_home bytea,  -- the default model's, on the same plays
    updated_at     timestamptz NOT NULL DEFAULT now(),
    UNIQUE (run, game_id)
);
CREATE INDEX run_games_by_age ON run_games (updated_at);

-- Every update but the heartbeats. A foreign key would be checked for each of a season's 600,000 rows.
CREATE TABLE run_updates (
    run_game     bigint,
    seq          integer,
    kind         text NOT NULL,
    status       text NOT NULL,
    period       smallint NOT NULL,
    clock        double precision NOT NULL,
    elapsed      double precision NOT NULL,
    home_score   smallint NOT NULL,
    away_score   smallint NOT NULL,
    possession   text,
    text         text NOT NULL,
    p_home       double precision NOT NULL,
    p_change     double precision NOT NULL,
    leverage     double precision NOT NULL,
    model        text NOT NULL,
    other_models json NOT NULL,
    published_at timestamptz NOT NULL,
    PRIMARY KEY (run_game, seq)
);

CREATE VIEW predictions AS
SELECT
    game.run, game.game_id, game.origin, game.date, game.home_team, game.away_team,
    update.seq, update.kind, update.status, update.period, update.clock, update.elapsed,
    update.home_score, update.away_score, update.possession, update.text,
    update.p_home, update.p_change, update.leverage, update.model, update.other_models, update.published_at
FROM run_games AS game JOIN run_updates AS update ON update.run_game = game.id;

-- Each model's probability for a stretch of seconds as they first closed, as little-endian 4-byte floats.
CREATE TABLE closed_seconds (
    run_game        bigint REFERENCES run_games,
    rank            smallint,  -- 0 for the default model
    first_second    smallint,
    model           text NOT NULL,
    trained_on_game boolean NOT NULL,
    p_home          bytea NOT NULL,
    PRIMARY KEY (run_game, rank, first_second)
);
ALTER TABLE closed_seconds ALTER p_home SET STORAGE EXTERNAL;  -- floats do not compress

CREATE TABLE scores (
    run             text,
    matchup         text,  -- the game id; live, the date and teams, so that two providers make one game
    model           text,  -- with its version only for a challenger that shares the default's name
    version         text,
    game_id         text NOT NULL,
    date            date,
    season          text,
    brier           double precision NOT NULL,
    log_loss        double precision NOT NULL,
    default_brier   double precision NOT NULL,  -- the default model's, on the same seconds or plays
    trained_on_game boolean NOT NULL,
    PRIMARY KEY (run, matchup, model)
);

-- Games count back by date and id, not by arrival, so the result does not depend on who stored them when.
CREATE INDEX scores_newest_first
ON scores (run, model, coalesce(season, '') DESC, date DESC NULLS LAST, game_id COLLATE "C" DESC);

-- It is read at every final, so it reads only the games in its windows, however many seasons a run has.
CREATE VIEW rolling_scores AS
SELECT runs.run, scored.model, span.name AS "window", means.*
FROM (SELECT DISTINCT ON (run) run FROM scores ORDER BY run, model) AS runs,
    LATERAL (
        -- Each model and its newest season, by one step along the index for each.
        WITH RECURSIVE newest (model, season) AS (
            VALUES ('', '')
            UNION ALL
            SELECT next.* FROM newest, LATERAL (
                SELECT model, coalesce(season, '') FROM scores
                WHERE run = runs.run AND model > newest.model ORDER BY 1, 2 DESC LIMIT 1
            ) AS next
        )
        SELECT * FROM newest WHERE model > ''
    ) AS scored,
    (VALUES ('last_20', 20), ('last_100', 100), ('last_1000', 1000), ('season', NULL)) AS span (name, games),
    LATERAL (
        SELECT
            count(*) AS games, count(*) FILTER (WHERE trained_on_game) AS games_trained_on,
            avg(brier) AS brier, stddev_samp(brier) AS brier_sd,
            avg(log_loss) AS log_loss, stddev_samp(log_loss) AS log_loss_sd,
            avg(brier - default_brier) AS versus_default, stddev_samp(brier - default_brier) AS versus_default_sd
        FROM (
            SELECT brier, log_loss, default_brier, trained_on_game FROM scores
            WHERE run = runs.run AND model = scored.model
                AND coalesce(season, '') >= CASE span.name WHEN 'season' THEN scored.season ELSE '' END
            ORDER BY coalesce(season, '') DESC, date DESC NULLS LAST, game_id COLLATE "C" DESC
            LIMIT span.games
        ) AS latest
    ) AS means;
