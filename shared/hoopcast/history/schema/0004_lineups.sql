-- Both tables are rebuilt from a game's plays whenever those change. Players go by the ids of the game's provider.

-- The stretches between substitutions, of games that rebuild to five a side. A player 0 was not identified.
CREATE TABLE stints (
    game_id text NOT NULL,
    start   double precision NOT NULL,  -- seconds since tip-off
    finish  double precision NOT NULL,
    home_1 integer, home_2 integer, home_3 integer, home_4 integer, home_5 integer,
    away_1 integer, away_2 integer, away_3 integer, away_4 integer, away_5 integer,
    home_pts smallint, home_fg3m smallint, home_fg3a smallint, home_ftm smallint, home_fta smallint,
    away_pts smallint, away_fg3m smallint, away_fg3a smallint, away_ftm smallint, away_fta smallint
);
CREATE INDEX stints_by_game ON stints (game_id);

-- Everyone who played in a game that has stints. Of any other game only the starters, with no minutes.
CREATE TABLE appearances (
    game_id text NOT NULL,
    side    text NOT NULL,
    player  integer NOT NULL,
    name    text,
    starter boolean NOT NULL,
    minutes double precision,
    pts smallint, fg3m smallint, fg3a smallint, ftm smallint, fta smallint, fga smallint, oreb smallint,
    dreb smallint, tov smallint, pf smallint, ast smallint, blk smallint, stl smallint
);
CREATE INDEX appearances_by_game ON appearances (game_id);

ALTER TABLE game_plays ADD lineups_due boolean NOT NULL DEFAULT true;
CREATE INDEX game_plays_due ON game_plays (game_id) WHERE lineups_due AND player IS NOT NULL;
