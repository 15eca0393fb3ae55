"""Turns a provider's translated rows into `GameTables`, by the steps that every provider shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from hoopcast.errors import HoopcastError
from hoopcast.game.clock import GameClock
from hoopcast.game.game import Stage
from hoopcast.game.league import LEAGUES, League
from hoopcast.game.plays import Kind
from hoopcast.sources.notes import ImportWarnings, OtherLeagueError, name_of
from hoopcast.sources.translation import parsers
from hoopcast.tables.game_tables import BOX_SCORES, GAMES, LINES, PLAYERS, PLAYS, STAGE, GameTables
from hoopcast.tables.schedule import SCHEDULE, WithSchedule, covers_season

# Such as `2022-10-30-HOU-PHX`. It is the same in every file, so that importing a game twice stores it once.
ID_BY_DATE = pl.format("{}-{}-{}", "date", "away_team", "home_team")
MOST_POINTS_A_PLAY = 9
IMPOSSIBLE_PLAYS = "plays with no number, or no possible period or clock"

_TEAMS = ("home_team", "away_team")
_DEFAULTS = {"kind": Kind.OTHER.value, "points": 0, "shot_value": 0, "free_throws_left": 0, "text": ""}
_LIMITS = {
    **dict.fromkeys(["player", "second_player", "third_player"], parsers.PLAYER_IDS),
    **dict.fromkeys(["home_score", "away_score"], parsers.SCORES),
    "points": (0, MOST_POINTS_A_PLAY),
    "shot_value": (0, 3),
    "provider_p_home": (0, 1),
}
_TOO_MANY_FOR_CHANCE = 0.05  # of a game's plays; two minutes in twelve hold about 0.15
_LARGEST_NUMBER = 2**15 - 1
_DONE_BY_A_PLAYER = [Kind.SHOT, Kind.FREE_THROW, Kind.REBOUND, Kind.TURNOVER, Kind.FOUL, Kind.SHOOTING_FOUL]


@dataclass(frozen=True)
class AwaitingTeams(GameTables):
    """Stands, empty, for plays that do not tell their teams, until the other files have been read."""

    # It is given the `game_id`, `home_team` and `away_team` of their games.
    finish: Callable[[pl.DataFrame], GameTables] = field(kw_only=True)


def conform(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Give the schema's columns, null where `rows` has none or a value does not fit."""
    return pl.DataFrame(
        rows[name].cast(dtype, strict=False)
        if name in rows
        else pl.Series(name, dtype=dtype).clear(rows.height)
        for name, dtype in schema.items()
    )


def with_todays_codes(rows: pl.DataFrame, league: League, when: str, *columns: str) -> pl.DataFrame:
    """Give former names their franchise's code, in the rows whose date or season is one of their years."""

    def code(team: str | None, day: date | str | None) -> tuple[str | None]:
        return (team and league.teams.code(team, day),)

    for name in columns:
        former = pl.col(name).is_in(league.teams.former_aliases)
        if rows.select(former.any()).item():
            given = [pl.col(name), pl.when(former).then(when)]
            rows = rows.with_columns(parsers.map_distinct(rows, code, given, {name: pl.String()}))
    return rows


def side_of(team: str, home: str = "home_team", away: str = "away_team") -> pl.Expr:
    """Give the side that `team` is on, or null if it is on neither."""
    at_home, visiting = pl.col(team) == pl.col(home), pl.col(team) == pl.col(away)
    return pl.when(at_home).then(pl.lit("home")).when(visiting).then(pl.lit("away"))


def game_length(periods: pl.Expr, clock: GameClock) -> pl.Expr:
    """Count the minutes in a game of so many periods."""
    overtimes = (periods.cast(pl.Float64) - clock.periods).clip(0)
    return ((clock.regulation + overtimes * clock.overtime_seconds) / 60).cast(pl.Int16, strict=False)


def players_in(plays: pl.DataFrame) -> pl.DataFrame:
    """List whoever acts or comes in, from plays that also have `name` and `second_name`."""
    substitution = pl.col("kind") == Kind.SUBSTITUTION
    acting = plays.filter(substitution | pl.col("kind").is_in(_DONE_BY_A_PLAYER))
    coming_in = plays.filter(substitution).with_columns(player="second_player", name="second_name")
    named_first = pl.concat([acting, coming_in]).sort(pl.col("name").is_null(), maintain_order=True)
    return named_first.select("game_id", "player", "side", pl.coalesce("name", "player"))


def with_seasons(
    games: pl.DataFrame, provider: str, seasons: list[tuple[str, Stage, bool]], league: League
) -> pl.DataFrame:
    """Add each game's season, stage and neutral court. A court that `games` call neutral stays so."""
    added = pl.DataFrame(seasons, {"season": pl.String, "stage": STAGE, "neutral": pl.Boolean}, orient="row")
    if "neutral" in games:
        added = added.with_columns(added["neutral"] | games["neutral"].fill_null(False))
    games = games.with_columns(*added, provider=pl.lit(provider))
    return with_todays_codes(games, league, "season", *_TEAMS)


def with_seasons_by_date(games: pl.DataFrame, provider: str, league: League) -> pl.DataFrame:
    """Classify games that have no id. One with no `stage` counts as regular until another copy tells."""
    seasons: list[tuple[str, Stage, bool]] = []
    for game in games.iter_rows(named=True):
        stage: Stage = game.get("stage") or "regular"
        season = league.calendar.season_of(game["date"])
        seasons.append((season, stage, league.calendar.is_neutral(stage, season, game["date"])))
    return with_seasons(games, provider, seasons, league)


def pair_up(rows: pl.DataFrame, notes: ImportWarnings) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Make games and box scores of a row for each `team`. The court is neutral unless one is `at_home`."""
    rows = notes.set_aside(rows, pl.col("at_home").is_null(), "rows that do not say who was at home")
    rows = notes.without_repeats(rows, "team")
    rows = notes.set_aside(rows, pl.len().over("game_id") != 2, "rows of games without exactly two teams")
    rows = rows.sort("game_id", "at_home", "team")
    away, home = rows.gather_every(2), rows.gather_every(2, offset=1)
    games = home.with_columns(
        home_team="team",
        home_score="pts",
        away_team=away["team"],
        away_score=away["pts"],
        neutral=home["at_home"] == away["at_home"],
    )
    return games, rows


def tables_from_results(
    games: pl.DataFrame, box_scores: pl.DataFrame, notes: ImportWarnings, league: League
) -> GameTables:
    """Make the tables of official results, which come with no plays."""
    games = notes.set_aside(games, pl.col("home_score") == pl.col("away_score"), "games with no winner")
    # These would be lost as blanks, before the check of a finished game could refuse them.
    huge = pl.max_horizontal(pl.col("home_score", "away_score").abs()) > _LARGEST_NUMBER
    if games.height and games.select(huge.all()).item():
        away, home = games.select("away_score", "home_score").row(0)
        raise HoopcastError(f"it holds only games with an impossible score, such as {away}-{home}")
    games = notes.set_aside(games, huge, "games with an impossible score")
    tables = GameTables(box_scores=conform(box_scores, BOX_SCORES), league=league)
    return tables.with_games(_with_two_teams(games, notes))


def tables_from_schedule(
    listed: pl.DataFrame, final: pl.Expr, notes: ImportWarnings, league: League
) -> WithSchedule:
    """Give the results of the `final` games, and each regular season that all those listed nearly cover."""
    results = tables_from_results(listed.filter(final), BOX_SCORES.to_frame(), notes, league)
    regular = listed.filter(stage="regular").with_columns(pl.col("neutral").fill_null(False))
    seasons = regular.select(SCHEDULE.names()).drop_nulls().partition_by("season")
    whole = [games for games in seasons if covers_season(games, games["season"][0], league)]
    schedule = pl.concat([SCHEDULE.to_frame(), *whole])
    kept = pl.col("season").is_in(schedule["season"].implode()) & (pl.col("stage") == "regular")
    to_come = listed.filter(pl.col("home_score").is_null())
    if count := notes.set_aside(to_come, ~kept, "games not finished").height:
        notes.append(f"games still to come, kept as the season's schedule: {count:,}")
    return WithSchedule(results.games, league=league, schedule=schedule)


def tables_from_plays(
    games: pl.DataFrame,
    plays: pl.DataFrame,
    players: pl.DataFrame,
    notes: ImportWarnings,
    league: League,
    ended: pl.Series | None = None,
) -> GameTables:
    """Make these games' tables, with plays in order of the clock so that a late one takes its place.

    The games that have `ended` get their plays' last score. By default the ends of periods tell which have.
    """
    plays = conform(plays, PLAYS).with_columns(
        pl.when(pl.col(name).is_between(*limits)).then(name) for name, limits in _LIMITS.items()
    )
    plays = plays.with_columns(pl.col(name).fill_null(default) for name, default in _DEFAULTS.items())
    games = _without_longer_periods(games, plays, notes, league)
    in_a_period = pl.col("period").is_between(1, league.clock.max_periods)
    possible = (
        in_a_period & pl.col("clock").is_between(0, league.clock.period_seconds) & pl.col("id").is_not_null()
    )
    plays = notes.set_aside(plays, ~possible, IMPOSSIBLE_PLAYS)
    garbled = plays.filter(pl.col("text").str.contains("\ufffd", literal=True))["game_id"]
    notes.add("plays with a letter lost, as the file was not saved in UTF-8", garbled)
    players = conform(players, PLAYERS).drop_nulls(["name", "side"]).filter(pl.col("player") > 0)
    tables = GameTables(
        plays=plays.sort("game_id", "period", "clock", descending=[False, False, True], maintain_order=True),
        players=players.unique(["game_id", "player"], keep="first").sort("game_id", "player"),
        league=league,
    ).with_games(_with_two_teams(games, notes))
    ended = _ended_games(tables.plays, league.clock) if ended is None else ended
    return tables.settled(tables.games["game_id"].is_in(ended.implode()))


def _ended_games(plays: pl.DataFrame, clock: GameClock) -> pl.Series:
    """List the games in which the last period that anyone played in has ended, as a file has no status."""
    period, kind = pl.col("period"), pl.col("kind")
    last_ended = period.filter(kind == Kind.PERIOD_END).max()
    last_played = period.filter(~kind.is_in([Kind.PERIOD_START, Kind.OTHER])).max()
    games = plays.group_by("game_id").agg(over=last_ended >= last_played.clip(clock.periods))
    return games.filter("over")["game_id"]


def named_lines(lines: pl.DataFrame, league: League) -> pl.DataFrame:
    """Give betting lines their teams' codes, and a `game_id` by which a note can name each."""
    lines = lines.with_columns(parsers.team_codes(lines[side], league).alias(side) for side in _TEAMS)
    lines = with_todays_codes(lines, league, "date", *_TEAMS)
    return lines.with_columns(game_id=pl.format("{} {} at {}", "date", "away_team", "home_team"))


def tables_from_lines(lines: pl.DataFrame, notes: ImportWarnings, league: League) -> GameTables:
    """Keep those of the `named_lines` that can belong to a game, each once."""
    game = pl.col("game_id")
    lines = notes.set_aside(lines, game.is_null() | ~game.is_first_distinct(), "repeated or unnamed games")
    known = pl.all_horizontal(pl.col(_TEAMS).is_in(league.teams.codes))
    lines = notes.set_aside(lines, ~known, "lines of a team that is not known: use its code")
    notes.add("lines with no spread", lines.filter(pl.col("line_margin").is_null())["game_id"])
    return GameTables(lines=conform(lines, LINES).sort("date", "home_team"), league=league)


def require_league_by_teams(teams: pl.Series, league: League) -> None:
    """Refuse a file that names no league, if more of its teams are another league's."""
    counts = teams.drop_nulls().value_counts().rows()
    known = {each: sum(rows for team, rows in counts if each.teams.knows(team)) for each in LEAGUES.values()}
    if known[likeliest := max(known, key=known.__getitem__)] > known.get(league, 0):
        raise OtherLeagueError(name_of(likeliest), league)


def _without_longer_periods(
    games: pl.DataFrame, plays: pl.DataFrame, notes: ImportWarnings, league: League
) -> pl.DataFrame:
    """Set aside games with longer periods, which would lose the start of each and pass for ours."""
    for other in LEAGUES.values():
        ours, theirs = league.clock.period_seconds, other.clock.period_seconds
        if theirs > ours:
            clock = pl.col("clock")
            fits = ((clock > ours).mean() > _TOO_MANY_FOR_CHANCE) & (clock.max() <= theirs)
            longer = plays.group_by("game_id").agg(fits=fits).filter("fits")["game_id"]
            named = pl.when(pl.col("game_id").is_in(longer.implode())).then(pl.lit(name_of(other)))
            games = notes.without_other_leagues(games, games.select(named).to_series(), league)
    return games


def _with_two_teams(games: pl.DataFrame, notes: ImportWarnings) -> pl.DataFrame:
    games = conform(games, GAMES).sort("game_id")
    same_or_blank = pl.col("home_team") == pl.col("away_team")
    return notes.set_aside(games, same_or_blank, "games whose two teams are not known")
