"""Ranks the league's teams and players by rating, and says how old those ratings are."""

import datetime as dt
from dataclasses import dataclass, replace

import polars as pl

from hoopcast.database import HistoryLike
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.match_ups import find_team, forecast_day, open_rater
from hoopcast.game.league import League
from hoopcast.rating.gaps import complete_until, gaps_in
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.rated_games import counted, teams_in
from hoopcast.rating.team_ratings import rated_days, ratings_on, shipped_days

_LONG_GAP_DAYS = 30
_GAMES_TO_RANK_ON = 10  # of each team
_ONE_DAY = dt.timedelta(days=1)


@dataclass(frozen=True)
class LeagueRatings:
    """These are the ratings on the morning of `date`, best first. With too few plays, `players` is None."""

    date: dt.date
    teams: pl.DataFrame
    players: pl.DataFrame | None
    unmatched_names: int
    complete_until: dt.date  # the last game before the oldest gap
    games_left_out: int  # those after a long gap, while they are too few to rank the league
    age_days: int  # from `complete_until` to the day asked for, or to today


def ratings(
    date: dt.date | str | None = None, *, team: str | None = None, history: HistoryLike = None
) -> LeagueRatings:
    """Rate every team and player, or one `team` and its players, from the games before `date` or from all."""
    with open_rater(history) as rater:
        chosen = pl.col("team") == find_team(team, rater.known) if team else pl.lit(True)
        ranked = league_ratings(rater, forecast_day(date, rater.known.league) if date else None)
    players = None if ranked.players is None else ranked.players.filter(chosen)
    return replace(ranked, teams=ranked.teams.filter(chosen), players=players)


def league_ratings(rater: PlayerRater, day: dt.date | None = None) -> LeagueRatings:
    """Rank the league from the games before `day`, or by default on the morning after the last game used.

    After a long gap the old ratings have faded so far that one result outweighs them. That suits a forecast,
    but a list would rank whoever won last night. So the list waits for about ten games of each team.
    """
    league = rater.known.league
    results = counted(rater.known.games, league).filter(pl.col("date") < (day or dt.date.max))
    left_out, asked_for = results.clear(), day or league.calendar.today()
    for gap in gaps_in(results, rater.checked, league):
        since = results.filter(pl.col("date") >= gap.first_after)
        # The shipped ratings have every game up to their own day.
        mended = any(gap.first_after <= shipped < (day or dt.date.max) for shipped in shipped_days(league))
        is_long = gap.days_of_play(league) > _LONG_GAP_DAYS
        if is_long and not mended and since.height and _are_too_few(since, league):
            results, left_out = results.filter(pl.col("date") < gap.first_after), since
            rater = rater.before(gap.first_after)
            break
    game_days = rated_days(results, league)
    day = day or max(game_days) + _ONE_DAY
    teams, players = ratings_on(day, rater.known.games, league, rater.cache), rater.on(day)
    if teams is None:
        raise HoopcastError(
            f"no game before {day} is known: add some with `hoopcast history import PATH{league.option}`"
        )
    last_game = pl.Series([max(each for each in game_days if each < day)])
    until = complete_until(last_game, results, rater.checked, league).item()
    playing = _still_playing(results, league.calendar.season_of(last_game.item()), league)
    return LeagueRatings(
        date=day,
        teams=teams.table().filter(playing),
        players=players.table().filter(playing) if players else None,
        unmatched_names=players.people.unmatched if players else 0,
        complete_until=until,
        games_left_out=left_out.height,
        age_days=max((asked_for - until).days, 0),
    )


def _are_too_few(games: pl.DataFrame, league: League) -> bool:
    return games.height < _GAMES_TO_RANK_ON * len(league.teams.codes) / 2


def _still_playing(results: pl.DataFrame, season: str, league: League) -> pl.Expr:
    """Leave out a team that has folded or moved, once the latest `season` is well under way without it."""
    games = results.filter(season=season)
    if _are_too_few(games, league):
        return pl.lit(True)
    joining = [team.code for team in league.teams if team.first > season]
    return pl.col("team").is_in([*teams_in(games), *joining])
