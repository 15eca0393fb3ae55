"""Forecasts a series' endings and a bracket's rounds, by our model or a classifier of van Roon (2012)."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Literal, Self

import polars as pl

from hoopcast.database import HistoryLike, use_history
from hoopcast.errors import HoopcastError
from hoopcast.forecasts.bracket import Bracket, require_still_in, seeds_on
from hoopcast.forecasts.inputs import rated_with_strengths
from hoopcast.forecasts.match_ups import find_team, find_teams, forecast_day, open_rater
from hoopcast.forecasts.papers import require_papers
from hoopcast.forecasts.rating_basis import Basis
from hoopcast.forecasts.season.outlook import SIMULATIONS, basis_on, mean_seed, simulations_on, team_odds
from hoopcast.forecasts.season.stored_schedule import keep_schedule
from hoopcast.game.arrays import Floats
from hoopcast.game.league import choose_league
from hoopcast.game.seeding import Seeding
from hoopcast.rating.players.rater import PlayerRater
from hoopcast.rating.playoffs.series_results import first_day, have_begun, series_between
from hoopcast.rating.playoffs.series_rules import WINS_NEEDED, endings, p_wins
from hoopcast.rating.rated_games import teams_in
from hoopcast.rating.team_ratings import shipped_days

_DECIMALS = 6
_ONE_DAY = dt.timedelta(days=1)

ClassifierName = Literal[
    "naive-bayes", "neighbours-5", "neighbours-10", "neighbours-15", "neighbours-20", "tree"
]
AttributeSet = Literal[1, 2, 3, 4, 5]


@dataclass(frozen=True)
class SeriesForecast:
    """These are the chances of a series, all as `team` sees them."""

    date: dt.date
    team: str
    opponent: str
    home_court: str | None
    round: int
    format: str
    wins: int
    losses: int
    p_series: float
    endings: dict[str, float]
    basis: Basis | str


@dataclass(frozen=True)
class BracketTeam:
    """This is a seeded team's chance of reaching each round. A round that these playoffs lack has None."""

    team: str
    conference: str
    seed: int
    p_semifinals: float | None  # of a conference, or of the league
    p_conference_finals: float | None
    p_finals: float
    p_title: float
    p_rounds: dict[str, float]  # every round after the first, by its name

    @classmethod
    def from_chances(cls, team: str, seed: int, chances: Sequence[float], rules: Seeding) -> Self:
        """Name a team's `chances` of outlasting each round."""
        rounds = dict(zip((round.name for round in rules.rounds[1:]), chances[:-1], strict=True))
        semifinals = next((p for name, p in rounds.items() if name.endswith("semifinals")), None)
        named = semifinals, rounds.get("conference finals"), chances[-2], chances[-1]
        return cls(team, rules.conference_of(team), seed, *named, rounds)

    @property
    def chances(self) -> tuple[float, ...]:
        """Give the team's chance of outlasting each round."""
        return *self.p_rounds.values(), self.p_title


@dataclass(frozen=True)
class SeriesScore:
    """This is a series that has begun, as the `team` with home court sees it."""

    round: int
    team: str
    opponent: str
    wins: int
    losses: int


@dataclass(frozen=True)
class BracketForecast:
    """This is each seeded team's chance of reaching each round."""

    date: dt.date
    teams: list[BracketTeam]
    basis: Basis | str
    league: str
    series: Sequence[SeriesScore] = ()
    simulations: int | None = None  # the seasons played out, if the seeds are only the likeliest

    @property
    def bracket(self) -> Bracket:
        return Bracket([each.team for each in self.teams], self.date, choose_league(self.league))

    @property
    def method(self) -> str:
        """Say what the chances rest on."""
        if isinstance(self.basis, str):
            return self.basis
        if not self.simulations:
            return f"By hoopcast's series model. {self.basis}"
        return (
            f"The seeds are the likeliest. The chances are from {self.simulations:,} simulated seasons,"
            f" whatever their seeds.\n{self.basis}"
        )

    def save_picture(self, path: str | Path) -> None:
        """Draw the bracket in a .png, .svg or .pdf file."""
        from hoopcast.forecasts.bracket_picture import bracket_picture  # loads matplotlib
        from hoopcast.reports.figures import save

        save(bracket_picture(self), Path(path))


def series(
    team: str,
    opponent: str,
    *,
    date: dt.date | str | None = None,
    season: str | int | None = None,
    score: tuple[int, int] | None = None,
    classifier: ClassifierName | None = None,
    attributes: AttributeSet = 1,
    history: HistoryLike = None,
) -> SeriesForecast:
    """Forecast a series on the morning of `date`, of the first day of a `season`'s playoffs, or of today.

    `team` has home court until the regular season is over, and `score` is its wins and losses in place of the
    history's. A `classifier` of van Roon (2012), with a set of `attributes`, replaces our model.
    """
    with open_rater(history) as rater:
        pair = find_teams(team, opponent, rater.known)
        return forecast_series(pair, _day(date, season, rater), score, rater, classifier, attributes)


def bracket(
    seeds: Sequence[str] | None = None,
    *,
    date: dt.date | str | None = None,
    season: str | int | None = None,
    classifier: ClassifierName | None = None,
    attributes: AttributeSet = 1,
    history: HistoryLike = None,
) -> BracketForecast:
    """Forecast each team's reaching each round. The options are those of `series`.

    `seeds` are in order, one conference's and then any other's. By default they come from the standings
    or, before the playoffs, from playing out the season.
    """
    with use_history(history) as opened:
        rater = opened.player_rater()
        day, known = _day(date, season, rater), rater.known
        if seeds is None and not classifier and not have_begun(day, known.games, known.league):
            return _simulated_bracket(day, rater, keep_schedule(opened, day, known))
        named = None if seeds is None else [find_team(each, known) for each in seeds]
        return forecast_bracket(named, day, rater, classifier, attributes)


def forecast_bracket(
    seeds: Sequence[str] | None,
    day: dt.date,
    rater: PlayerRater,
    classifier: ClassifierName | None = None,
    attributes: int = 1,
) -> BracketForecast:
    """Give the exact chances of `seeds`, or else of the seeds of the moment."""
    games, league = rater.known.games, rater.known.league
    field = Bracket(seeds_on(day, games, league) if seeds is None else seeds, day, league)
    field.require_conferences()
    if seeds and have_begun(day, games, league):  # A seed that has lost its series is still a seed.
        require_still_in(seeds, first_day(games, field.season), games, league)
    match_ups = field.match_ups(games)
    chances, basis = _chances(match_ups, rater, classifier, attributes, field.seeds)
    won_round = field.advance(match_ups, p_wins(match_ups, chances)).round(12)
    by_team = dict(zip(field.teams, won_round.T.tolist(), strict=True))
    teams = [
        BracketTeam.from_chances(team, field.seed_of(team), by_team[team], field.rules)
        for team in field.seeds
    ]
    begun = match_ups.filter(pl.col("wins") + pl.col("losses") > 0)
    scores = starmap(SeriesScore, begun.select("round", "home_team", "away_team", "wins", "losses").rows())
    return BracketForecast(day, teams, basis, league.name, list(scores))


def _simulated_bracket(day: dt.date, rater: PlayerRater, schedule: pl.DataFrame) -> BracketForecast:
    """Seed the likeliest teams, each with its chances over all the simulated seasons."""
    (simulation,) = simulations_on([day], rater, schedule)
    rows, teams = team_odds(simulation, SIMULATIONS, 0), []
    rules = simulation.records.rules
    for conference in rules.conferences:
        theirs = sorted((row for row in rows if row.conference == conference), key=mean_seed)
        for seed, row in enumerate(theirs[: rules.places], start=1):
            teams.append(
                BracketTeam.from_chances(row.team, seed, (*row.p_rounds.values(), row.p_title), rules)
            )
    return BracketForecast(day, teams, basis_on(day, rater), rater.known.league.name, simulations=SIMULATIONS)


def forecast_series(
    pair: tuple[str, str],
    day: dt.date,
    score: tuple[int, int] | None,
    rater: PlayerRater,
    classifier: ClassifierName | None = None,
    attributes: int = 1,
) -> SeriesForecast:
    games, league = rater.known.games, rater.known.league
    series = series_between(pair, day, games, league)
    if not series["wins"][0] + series["losses"][0]:
        require_still_in(pair, day, games, league)
    turned = series["home_team"][0] != pair[0]  # a table of series is as home court sees it
    its_wins, its_losses = ("losses", "wins") if turned else ("wins", "losses")
    needed, format = series.select(WINS_NEEDED.alias("needed"), "format").row(0)
    if score:
        if max(score) > needed or not 0 <= min(score) < needed:
            raise HoopcastError(
                f"this series ends at {needed} wins, so it cannot stand at {score[0]}-{score[1]}"
            )
        series = series.with_columns(**{its_wins: score[0], its_losses: score[1]})
    seeds = seeds_on(day, games, league) if classifier else []
    chances, basis = _chances(series, rater, classifier, attributes, seeds)
    (ends,) = endings(series, chances)
    ends = ends.T if turned else ends
    won = [(needed, losses) for losses in range(needed)]
    lost = [(wins, needed) for wins in reversed(range(needed))]
    return SeriesForecast(
        date=day,
        team=pair[0],
        opponent=pair[1],
        home_court=None if series["neutral"][0] else series["home_team"][0],
        round=series["round"][0],
        format=format,
        wins=series[its_wins][0],
        losses=series[its_losses][0],
        p_series=round(float(ends[needed].sum()), _DECIMALS),
        endings={f"{wins}-{losses}": float(ends[wins, losses]) for wins, losses in won + lost},
        basis=basis,
    )


def _day(date: dt.date | str | None, season: str | int | None, rater: PlayerRater) -> dt.date:
    if season is None:
        return forecast_day(date, rater.known.league)
    if date:
        raise HoopcastError("a date does not go with a season: give one or the other")
    return first_day(rater.known.games, rater.known.league.calendar.parse_season(season))


def _our_chances(series: pl.DataFrame, rater: PlayerRater) -> tuple[Floats, Basis]:
    """Give our chance of each game of each of `series`, which are as they stand on one morning."""
    day, games, league = series["date"][0], rater.known.games, rater.known.league
    last_night = teams_in(games.filter(date=day - _ONE_DAY))
    tired = pl.any_horizontal(pl.col("home_team", "away_team").is_in(last_night))
    if last_night and day not in shipped_days(league):
        # Last night's game would count as tiredness in every game to come, so rate its teams a day later.
        # The shipped ratings serve any day after their own, so on that one they would look ahead.
        series = series.with_columns(date=pl.when(tired).then(day + _ONE_DAY).otherwise(day))
        rater = rater.before(day)
    series, strengths = rated_with_strengths(series, rater)
    (strength,) = strengths.values()
    by_players = series.filter(source="players")
    source, last_game = (by_players if by_players.height else series).select("source", "last_game").row(0)
    return strength.chances(series), Basis.from_last_game(source, last_game, day, league)


def _chances(
    series: pl.DataFrame, rater: PlayerRater, classifier: str | None, attributes: int, seeds: Sequence[str]
) -> tuple[Floats, Basis | str]:
    """Give the chance of each game of each series, and what those chances rest on."""
    if not classifier:
        return _our_chances(series, rater)
    require_papers(rater.known.league, "van Roon's classifier")
    from hoopcast.forecasts.papers import van_roon  # loads scikit-learn

    return van_roon.forecast(classifier, attributes, series, rater.known, seeds)
