-- An administrator may have made the schema already, for a role that is not allowed to.
DO $$ BEGIN
    IF to_regnamespace('hoopcast') IS NULL THEN CREATE SCHEMA hoopcast; END IF;
END $$;

CREATE TABLE migrations (
    name       text PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE model_versions (
    name       text,
    version    text,
    seasons    text[] NOT NULL,
    scores     jsonb NOT NULL,
    trained_at timestamptz,  -- null for a version that came with the package
    content    bytea NOT NULL,
    PRIMARY KEY (name, version)
);

-- The table of Kayhan and Watkins (2018), for each stored version of the model `snapshot`.
CREATE TABLE past_snapshots (
    version   text NOT NULL,
    second    smallint NOT NULL,
    lead      smallint NOT NULL,
    games     integer NOT NULL,
    home_wins integer NOT NULL
);
CREATE INDEX past_snapshots_by_second ON past_snapshots (version, second);

-- What the user has chosen, in order. Played over the shipped models, it gives the models of a new game.
CREATE TABLE promotions (
    id             integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name           text NOT NULL,
    version        text NOT NULL,
    role           text NOT NULL CHECK (role IN ('default', 'challenger', 'stopped')),
    promoted_at    timestamptz NOT NULL DEFAULT now(),
    rolled_back_at timestamptz,
    FOREIGN KEY (name, version) REFERENCES model_versions
);

CREATE TABLE games (
    game_id    text PRIMARY KEY,
    provider   text,
    season     text,
    stage      text NOT NULL,
    date       date,  -- US Eastern; null until a log dates the plays
    home_team  text NOT NULL,
    away_team  text NOT NULL,
    neutral    boolean NOT NULL,
    home_score smallint,
    away_score smallint
);
CREATE UNIQUE INDEX games_once ON games (date, least(home_team, away_team), greatest(home_team, away_team));

-- Ids of games that are stored under another provider's. Plays that come with no date find their game by it.
CREATE TABLE other_ids (
    game_id text PRIMARY KEY,
    date    date NOT NULL
);

-- A row for each game, and in each column a value for each play: a byte, an element or a line. A blank
-- number is -1, and a column that is blank throughout is null. The view `plays` is the readable form.
CREATE TABLE game_plays (
    game_id          text PRIMARY KEY REFERENCES games DEFERRABLE INITIALLY DEFERRED,
    plays            integer NOT NULL,
    id               text NOT NULL,
    period           bytea NOT NULL,
    clock            double precision[],
    kind             bytea NOT NULL,
    points           bytea NOT NULL,
    side             bytea NOT NULL,
    home_score       smallint[],
    away_score       smallint[],
    shot_value       bytea NOT NULL,
    free_throws_left bytea NOT NULL,
    text             text NOT NULL,
    player           integer[],
    second_player    integer[],
    third_player     integer[],
    happened_at      bigint[],  -- Unix microseconds
    provider_p_home  double precision[]
);

-- With the default compression, compressing is most of an import's time.
DO $$
DECLARE name text;
BEGIN
    FOR name IN SELECT attname FROM pg_attribute WHERE attrelid = 'game_plays'::regclass AND attlen = -1 LOOP
        EXECUTE format('ALTER TABLE game_plays ALTER %I SET COMPRESSION lz4', name);
    END LOOP;
EXCEPTION WHEN feature_not_supported THEN NULL;  -- a server built without it
END $$;

CREATE VIEW plays AS
SELECT
    game.game_id,
    play.number::integer,
    play.id,
    get_byte(game.period, at) AS period,
    play.clock,
    (ARRAY[
        'other', 'shot', 'free_throw', 'technical_free_throw', 'flagrant_free_throw', 'rebound', 'turnover',
        'foul', 'shooting_foul', 'offensive_foul', 'technical_foul', 'flagrant_foul', 'violation',
        'jump_ball', 'substitution', 'timeout', 'review', 'period_start', 'period_end', 'possession'
    ])[get_byte(game.kind, at) + 1] AS kind,
    get_byte(game.points, at) AS points,
    (ARRAY['home', 'away'])[get_byte(game.side, at) + 1] AS side,
    nullif(play.home_score, -1) AS home_score,
    nullif(play.away_score, -1) AS away_score,
    get_byte(game.shot_value, at) AS shot_value,
    get_byte(game.free_throws_left, at) AS free_throws_left,
    coalesce(play.text, '') AS text,
    nullif(play.player, -1) AS player,
    nullif(play.second_player, -1) AS second_player,
    nullif(play.third_player, -1) AS third_player,
    timestamptz 'epoch' + nullif(play.happened_at, -1) * interval '1 microsecond' AS happened_at,
    nullif(play.provider_p_home, -1) AS provider_p_home
FROM game_plays AS game,
    unnest(
        string_to_array(game.id, E'\n'), game.clock, game.home_score, game.away_score,
        string_to_array(game.text, E'\n'), game.player, game.second_player, game.third_player,
        game.happened_at, game.provider_p_home
    ) WITH ORDINALITY AS play (
        id, clock, home_score, away_score, text, player, second_player, third_player,
        happened_at, provider_p_home, number
    ),
    CAST(play.number - 1 AS integer) AS at;

CREATE TABLE box_scores (
    game_id text REFERENCES games DEFERRABLE INITIALLY DEFERRED,
    team    text,
    minutes smallint,
    fgm smallint, fga smallint, fg3m smallint, fg3a smallint, ftm smallint, fta smallint,
    oreb smallint, dreb smallint, ast smallint, stl smallint, blk smallint, tov smallint,
    pf smallint, pts smallint,
    PRIMARY KEY (game_id, team)
);

CREATE TABLE players (
    game_id text NOT NULL REFERENCES games DEFERRABLE INITIALLY DEFERRED,
    player  integer NOT NULL,
    name    text,
    side    text,
    starter boolean,
    minutes double precision
);
CREATE INDEX players_by_game ON players (game_id);

CREATE TABLE lines (
    date        date NOT NULL,
    home_team   text NOT NULL,
    away_team   text NOT NULL,
    line_margin double precision,  -- positive when the home team is favoured
    line_total  double precision
);
CREATE UNIQUE INDEX lines_once ON lines (date, least(home_team, away_team), greatest(home_team, away_team));

-- The `as_of` of the newest final taken from the live stream for each game, whoever its provider was.
CREATE TABLE live_finals (
    date  date,
    teams text[],  -- in alphabetical order
    as_of double precision NOT NULL,
    PRIMARY KEY (date, teams)
);

CREATE TABLE imports (
    path        text PRIMARY KEY,
    digest      text NOT NULL,  -- of what was read from it
    imported_at timestamptz NOT NULL DEFAULT now()
);
