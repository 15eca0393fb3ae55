"""Tells which league and stage an ESPN game belongs to. Its leagues share layouts, and many team codes."""

import datetime as dt
import re
from dataclasses import dataclass

from hoopcast.game.game import Stage
from hoopcast.game.league import LEAGUES, League
from hoopcast.sources.notes import name_of

_LEAGUES = {
    "41": "men's college basketball (NCAAM)",
    "54": "women's college basketball (NCAAW)",
    "69": "the G League",
    "90": "the NHL (ice hockey)",
} | {league.espn_id: name_of(league) for league in LEAGUES.values()}
_STAGES: dict[int | None, Stage] = {1: "preseason", 3: "playoffs", 4: "all_star", 5: "play_in"}
_STANDARD, _ALL_STAR = "STD", "ALLSTAR"  # types of competition, which a summary does not give


def league_id(uid: str | None) -> str | None:
    """Find the league in a uid such as `s:40~l:46~e:401585135`."""
    found = re.search(r"\bl:(\d+)", uid or "")
    return found[1] if found else None


def name_unless_ours(ours: League, league: str, given_name: str = "") -> str | None:
    """Give the name of the league with this id of ESPN's, or None if it is `ours`."""
    if league == ours.espn_id:
        return None
    return _LEAGUES.get(league) or repr(given_name[:60] or f"ESPN's league {league[:10]}")


@dataclass(frozen=True)
class EspnGame:
    """This is what a scoreboard, a summary or a season file says of one game."""

    when: dt.date | str  # its date, or else its season
    season_type: int | None
    teams: dict[str, str | int | None]  # today's code, and ESPN's id if it is given
    headline: str
    league: str | None  # ESPN's id of it, if it is given
    ours: League
    competition_type: str | None = None
    newcomers: frozenset[str] = frozenset()  # the unlisted teams that other games show to be in the league

    @property
    def season(self) -> str:
        return self.when if isinstance(self.when, str) else self.ours.calendar.season_of(self.when)

    def other_league(self) -> str | None:
        """Give the game's league, if it is not `ours`. Where none is named, the teams tell."""
        if self.league:
            return name_unless_ours(self.ours, self.league)
        unlisted = self._unlisted_teams()
        may_have_a_guest = _STAGES.get(self.season_type) == "preseason"
        # Leagues share many codes, but a code with its id is proof enough for the other team to be new.
        may_have_a_newcomer = all(self.teams.values()) and self.season > self.ours.teams.complete_until
        known = self._has_a_team_of(self.ours) or self.teams.keys() <= self.newcomers
        fits = known and (not unlisted or may_have_a_guest or may_have_a_newcomer)
        if fits or self._is_called_all_star():
            return None
        for other in LEAGUES.values():
            if other is not self.ours and any(self.teams.values()) and self._has_a_team_of(other):
                return name_of(other)
        return f"a league with other teams than the {self.ours.title}'s"

    def newcomers_shown(self) -> set[str]:
        """Give the unlisted team that a listed one meets, if this is a game that no guest would play."""
        counts = self.season_type not in _STAGES and self.season > self.ours.teams.complete_until
        unlisted = self._unlisted_teams()
        return unlisted - {""} if counts and len(unlisted) == 1 and not self.other_league() else set()

    def may_be_all_star(self) -> bool:
        """Tell whether two unlisted teams meet, in no standard game, near the All-Star break."""
        if self.competition_type == _STANDARD:
            return False
        first, last = self.ours.calendar.all_star_days
        in_the_break = isinstance(self.when, str) or first <= f"{self.when:%m-%d}" <= last
        return self._unlisted_teams() == self.teams.keys() and in_the_break

    def classify(self) -> tuple[str, Stage, bool]:
        """Give the game's season and stage, and whether they make its court neutral.

        ESPN files the All-Star game and the Cup final under the regular season.
        """
        stage, calendar = _STAGES.get(self.season_type, "regular"), self.ours.calendar
        if stage == "regular" and self._unlisted_teams() == self.teams.keys():
            none_can_be_new = self.season <= self.ours.teams.complete_until
            if none_can_be_new or self.may_be_all_star() or self._is_called_all_star():
                stage = "all_star"
        is_cup_final = "championship" in self.headline.lower() or self.when in calendar.cup_finals
        if stage == "regular" and is_cup_final:
            stage = "cup_final"
        day = None if isinstance(self.when, str) else self.when
        return self.season, stage, calendar.is_neutral(stage, self.season, day)

    def _unlisted_teams(self) -> set[str]:
        return self.teams.keys() - self.ours.teams.codes - self.newcomers

    def _has_a_team_of(self, league: League) -> bool:
        # One matching id is enough, since ESPN and the NBA disagree on whose past the old Hornets are.
        teams = league.teams
        ids = {teams.code(code, self.when): espn_id for code, espn_id in self.teams.items()}
        return any(
            code in teams.codes and (espn_id is None or teams.code(espn_id) == code)
            for code, espn_id in ids.items()
        )

    def _is_called_all_star(self) -> bool:
        named = re.search(rf"\b{self.ours.title} All-Star", self.headline)
        return bool(named) or self.competition_type == _ALL_STAR or self.teams.keys() == {"EAST", "WEST"}
