"""Knows a league's franchises by their codes of today, whatever a provider calls them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches

from msgspec import Struct

from hoopcast.errors import HoopcastError
from hoopcast.game.seasons import NBA_CALENDAR, WNBA_CALENDAR, Calendar


@dataclass(frozen=True)
class Team:
    code: str
    city: str
    nickname: str
    nba_id: int
    espn_id: int
    also_known_as: tuple[str, ...] = ()
    first: str = ""  # its first season, where that is needed to tell a newcomer

    @property
    def name(self) -> str:
        return f"{self.city} {self.nickname}"


class TeamName(Struct, frozen=True):
    """A team had this name in some season. Its `code` may be `SEA`, where the franchise's is `OKC`."""

    code: str
    city: str
    nickname: str

    @property
    def name(self) -> str:
        return f"{self.city} {self.nickname}".strip()


class FormerName:
    """The franchise of `code` was `called` this, and any `aliases`, from its `first` season to its `last`."""

    def __init__(self, code: str, first: str, last: str, called: TeamName, *aliases: str) -> None:
        self.code, self.first, self.last, self.called = code, first, last, called
        self.aliases = [alias.upper() for alias in (called.name, *aliases)]


class Teams:
    """Holds the teams of one league, and every name that they go by."""

    def __init__(
        self,
        teams: Sequence[Team],
        former_names: Sequence[FormerName],
        calendar: Calendar,
        complete_until: str = "",
    ) -> None:
        self._teams, self._calendar = teams, calendar
        self.complete_until = complete_until  # in a later season, a team that is not listed may be a new one
        self._former_names = former_names
        self._names = {team.code: TeamName(team.code, team.city, team.nickname) for team in teams}
        self._code_by_alias = {
            str(alias).upper(): team.code
            for team in teams
            for alias in (team.code, team.name, team.nickname, team.nba_id, team.espn_id, *team.also_known_as)
        }
        self._former = {
            alias: name for name in former_names for alias in name.aliases if alias not in self._code_by_alias
        }
        self.codes = frozenset(team.code for team in teams)
        self.by_nickname = {name.called.nickname.lower(): name.code for name in former_names} | {
            team.nickname.lower(): team.code for team in teams
        }
        self.former_aliases = frozenset(self._former)

    def __iter__(self) -> Iterator[Team]:
        return iter(self._teams)

    def code(self, provided: str | int, when: date | str | None = None) -> str:
        """Give today's code for any provider's code, id or name. An All-Star team or a guest keeps its own.

        Given a game's date or season as `when`, a former name counts only in its own years.
        """
        alias = str(provided).strip().upper()
        if former := self._former.get(alias):
            season = self._calendar.season_of(when) if isinstance(when, date) else when
            return former.code if season is None or former.first <= season <= former.last else alias
        return self._code_by_alias.get(alias, alias)

    def knows(self, provided: str) -> bool:
        """Tell whether a team of the league has ever gone by this code, id or name."""
        return self.code(provided) in self.codes or provided.upper() in self._former

    def name_in(self, code: str, season: str | None) -> TeamName:
        """Give what a franchise was called in a season. A team from outside the league goes by its code."""
        for former in reversed(self._former_names):
            if season and former.code == code and former.first <= season <= former.last:
                return former.called
        return self._names.get(code) or TeamName(code, "", code)

    def find(self, typed: str, has_played: Callable[[str], bool] = lambda code: False) -> str:
        """Give the code of the one team that a person means by a code, a city or part of a name.

        A guest, or a team that is newer than this release, has only a code, which `has_played` must know.
        That code means the new team even if another once went by it.
        """
        if (alias := str(typed).strip().upper()) not in self._code_by_alias and has_played(alias):
            return alias
        if (code := self.code(typed)) in self.codes:
            return code
        matches = [team for team in self if f" {code}" in f" {team.name.upper()}"]
        if len(matches) == 1:
            return matches[0].code
        moved = {each.code for each in self._former_names if f" {code}" in f" {each.called.name.upper()}"}
        if not matches and len(moved) == 1:
            return moved.pop()
        named = {
            name.upper(): team for team in self for name in (team.city, team.nickname, team.name, team.code)
        }
        if not matches and (close := get_close_matches(code, named, n=1)):
            meant = named[close[0]]
            raise HoopcastError(f"{typed!r} names no team: did you mean the {meant.name} ({meant.code})?")
        choices = ", ".join(team.code for team in matches or self)
        raise HoopcastError(
            f"{typed!r} names {'more than one' if matches else 'no'} team: use one of {choices}"
        )


_NBA_FRANCHISES = (
    Team("ATL", "Atlanta", "Hawks", 1610612737, 1),
    Team("BKN", "Brooklyn", "Nets", 1610612751, 17, ("BRK",)),
    Team("BOS", "Boston", "Celtics", 1610612738, 2),
    Team("CHA", "Charlotte", "Hornets", 1610612766, 30, ("CHO",)),
    Team("CHI", "Chicago", "Bulls", 1610612741, 4),
    Team("CLE", "Cleveland", "Cavaliers", 1610612739, 5, ("Cavs",)),
    Team("DAL", "Dallas", "Mavericks", 1610612742, 6, ("Mavs",)),
    Team("DEN", "Denver", "Nuggets", 1610612743, 7),
    Team("DET", "Detroit", "Pistons", 1610612765, 8),
    Team("GSW", "Golden State", "Warriors", 1610612744, 9, ("GS",)),
    Team("HOU", "Houston", "Rockets", 1610612745, 10),
    Team("IND", "Indiana", "Pacers", 1610612754, 11),
    Team("LAC", "Los Angeles", "Clippers", 1610612746, 12, ("LA Clippers",)),
    Team("LAL", "Los Angeles", "Lakers", 1610612747, 13, ("LA Lakers",)),
    Team("MEM", "Memphis", "Grizzlies", 1610612763, 29),
    Team("MIA", "Miami", "Heat", 1610612748, 14),
    Team("MIL", "Milwaukee", "Bucks", 1610612749, 15),
    Team("MIN", "Minnesota", "Timberwolves", 1610612750, 16, ("Wolves",)),
    Team("NOP", "New Orleans", "Pelicans", 1610612740, 3, ("NO",)),
    Team("NYK", "New York", "Knicks", 1610612752, 18, ("NY",)),
    Team("OKC", "Oklahoma City", "Thunder", 1610612760, 25),
    Team("ORL", "Orlando", "Magic", 1610612753, 19),
    Team("PHI", "Philadelphia", "76ers", 1610612755, 20, ("Sixers",)),
    Team("PHX", "Phoenix", "Suns", 1610612756, 21, ("PHO",)),
    Team("POR", "Portland", "Trail Blazers", 1610612757, 22, ("Blazers",)),
    Team("SAC", "Sacramento", "Kings", 1610612758, 23),
    Team("SAS", "San Antonio", "Spurs", 1610612759, 24, ("SA",)),
    Team("TOR", "Toronto", "Raptors", 1610612761, 28),
    Team("UTA", "Utah", "Jazz", 1610612762, 26, ("UTAH", "UTH")),
    Team("WAS", "Washington", "Wizards", 1610612764, 27, ("WSH",)),
)

_NBA_FORMER_NAMES = (
    FormerName("BKN", "1977-78", "2011-12", TeamName("NJN", "New Jersey", "Nets"), "NJ", "NJN"),
    FormerName("CHA", "1988-89", "2001-02", TeamName("CHH", "Charlotte", "Hornets"), "CHH"),
    FormerName("CHA", "2004-05", "2013-14", TeamName("CHA", "Charlotte", "Bobcats"), "Bobcats"),
    FormerName("MEM", "1995-96", "2000-01", TeamName("VAN", "Vancouver", "Grizzlies"), "VAN"),
    FormerName("NOP", "2002-03", "2012-13", TeamName("NOH", "New Orleans", "Hornets"), "NOH"),
    FormerName("NOP", "2005-06", "2006-07", TeamName("NOK", "New Orleans/Oklahoma City", "Hornets"), "NOK"),
    FormerName("OKC", "1967-68", "2007-08", TeamName("SEA", "Seattle", "SuperSonics"), "SEA", "SuperSonics"),
    FormerName("WAS", "1974-75", "1996-97", TeamName("WSB", "Washington", "Bullets"), "WSB", "Bullets"),
)

NBA_TEAMS = Teams(_NBA_FRANCHISES, _NBA_FORMER_NAMES, NBA_CALENDAR, complete_until="2024-25")

_WNBA_FRANCHISES = (
    Team("ATL", "Atlanta", "Dream", 1611661330, 20, first="2008"),
    Team("CHI", "Chicago", "Sky", 1611661329, 19, first="2006"),
    Team("CON", "Connecticut", "Sun", 1611661323, 18, ("CONN",), first="1999"),
    Team("DAL", "Dallas", "Wings", 1611661321, 3, first="1998"),
    Team("GSV", "Golden State", "Valkyries", 1611661331, 129689, ("GS",), first="2025"),
    Team("IND", "Indiana", "Fever", 1611661325, 5, first="2000"),
    Team("LAS", "Los Angeles", "Sparks", 1611661320, 6, ("LA", "LA Sparks")),
    Team("LVA", "Las Vegas", "Aces", 1611661319, 17, ("LV",)),
    Team("MIN", "Minnesota", "Lynx", 1611661324, 8, first="1999"),
    Team("NYL", "New York", "Liberty", 1611661313, 9, ("NY",)),
    Team("PHX", "Phoenix", "Mercury", 1611661317, 11, ("PHO",)),
    Team("POR", "Portland", "Fire", 1611661327, 132052, ("PDX",), first="2026"),
    Team("SEA", "Seattle", "Storm", 1611661328, 14, first="2000"),
    Team("TOR", "Toronto", "Tempo", 1611661332, 131935, first="2026"),
    Team("WAS", "Washington", "Mystics", 1611661322, 16, ("WSH",), first="1998"),
)

_WNBA_FORMER_NAMES = (
    FormerName("CON", "1999", "2002", TeamName("ORL", "Orlando", "Miracle"), "ORL", "Miracle"),
    # Where seasons overlap, the later entry gives the name.
    FormerName("DAL", "1998", "2015", TeamName("DET", "", "Shock")),
    FormerName("DAL", "1998", "2009", TeamName("DET", "Detroit", "Shock"), "DET"),
    FormerName("DAL", "2010", "2015", TeamName("TUL", "Tulsa", "Shock"), "TUL"),
    FormerName("LVA", "1997", "2002", TeamName("UTA", "Utah", "Starzz"), "UTA", "UTAH", "Starzz"),
    FormerName("LVA", "2003", "2017", TeamName("SAN", "San Antonio", "Stars"), "SAN", "SA", "SAS", "Stars"),
    FormerName("LVA", "2003", "2013", TeamName("SAN", "San Antonio", "Silver Stars"), "Silver Stars"),
    # These folded, so no team of today has their record.
    FormerName("CHA", "1997", "2006", TeamName("CHA", "Charlotte", "Sting"), "Sting", "1611661314"),
    FormerName("CLE", "1997", "2003", TeamName("CLE", "Cleveland", "Rockers"), "Rockers", "1611661315"),
    FormerName("HOU", "1997", "2008", TeamName("HOU", "Houston", "Comets"), "Comets", "1611661316"),
    FormerName("MIA", "2000", "2002", TeamName("MIA", "Miami", "Sol"), "Sol", "1611661326"),
    FormerName("SAC", "1997", "2009", TeamName("SAC", "Sacramento", "Monarchs"), "Monarchs", "1611661318"),
)

WNBA_TEAMS = Teams(_WNBA_FRANCHISES, _WNBA_FORMER_NAMES, WNBA_CALENDAR)
