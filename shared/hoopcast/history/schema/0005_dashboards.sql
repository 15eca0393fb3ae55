-- Views for dashboards, beside `predictions` and `rolling_scores`. docs/monitoring.md lists their columns.

CREATE VIEW game_summaries AS
SELECT
    game.run, game.game_id, game.origin, game.date, game.home_team, game.away_team,
    game.status, game.home_score, game.away_score,
    latest.period, latest.clock, latest.p_home, latest.leverage, latest.model, game.updated_at
FROM run_games AS game JOIN run_updates AS latest ON (latest.run_game, latest.seq) = (game.id, game.seq);

CREATE VIEW game_scores AS
SELECT run, game_id, date, season, model, version, brier, log_loss, default_brier, trained_on_game
FROM scores;

CREATE VIEW latest_runs AS
SELECT DISTINCT ON (origin) origin, run, updated_at AS last_final_at
FROM run_games WHERE status = 'final'
ORDER BY origin, updated_at DESC;

CREATE VIEW calibration AS
SELECT
    game.run, least(floor(update.p_home * 10), 9)::integer AS bin, count(*) AS plays,
    avg(update.p_home) AS p_home,
    avg((game.home_score > game.away_score)::integer)::double precision AS home_won
FROM run_games AS game JOIN run_updates AS update ON update.run_game = game.id
WHERE game.status = 'final' AND update.kind = 'play' AND update.status = 'live'
GROUP BY game.run, bin;

-- A procedure, so that an administrator who creates the role later can call it.
CREATE PROCEDURE grant_reading() LANGUAGE sql SET search_path = hoopcast AS $$
    GRANT USAGE ON SCHEMA hoopcast TO hoopcast_reader;
    GRANT SELECT ON predictions, rolling_scores, game_summaries, game_scores, latest_runs, calibration
        TO hoopcast_reader;
$$;

-- Roles belong to the whole server: another database may have made this one, or be making it now.
DO $$ BEGIN
    BEGIN
        CREATE ROLE hoopcast_reader;
    EXCEPTION WHEN duplicate_object OR unique_violation OR insufficient_privilege THEN NULL;
    END;
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'hoopcast_reader') THEN CALL grant_reading(); END IF;
END $$;
