"""The thirty franchises, each known by its code of today, whatever a provider calls it."""

from dataclasses import dataclass
from difflib import get_close_matches

from hoopcast.errors import HoopcastError


@dataclass(frozen=True)
class Team:
    code: str
    city: str
    nickname: str
    nba_id: int
    espn_id: int
    also_known_as: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.city} {self.nickname}"


TEAMS = (
    Team("ATL", "Atlanta", "Hawks", 1610612737, 1),
    Team("BKN", "Brooklyn", "Nets", 1610612751, 17, ("BRK", "NJ", "NJN", "New Jersey Nets")),
    Team("BOS", "Boston", "Celtics", 1610612738, 2),
    Team("CHA", "Charlotte", "Hornets", 1610612766, 30, ("CHH", "CHO", "Bobcats", "Charlotte Bobcats")),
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
    Team("MEM", "Memphis", "Grizzlies", 1610612763, 29, ("VAN", "Vancouver Grizzlies")),
    Team("MIA", "Miami", "Heat", 1610612748, 14),
    Team("MIL", "Milwaukee", "Bucks", 1610612749, 15),
    Team("MIN", "Minnesota", "Timberwolves", 1610612750, 16, ("Wolves",)),
    Team("NOP", "New Orleans", "Pelicans", 1610612740, 3, ("NO", "NOH", "NOK", "New Orleans Hornets")),
    Team("NYK", "New York", "Knicks", 1610612752, 18, ("NY",)),
    Team("OKC", "Oklahoma City", "Thunder", 1610612760, 25, ("SEA", "SuperSonics", "Seattle SuperSonics")),
    Team("ORL", "Orlando", "Magic", 1610612753, 19),
    Team("PHI", "Philadelphia", "76ers", 1610612755, 20, ("Sixers",)),
    Team("PHX", "Phoenix", "Suns", 1610612756, 21, ("PHO",)),
    Team("POR", "Portland", "Trail Blazers", 1610612757, 22, ("Blazers",)),
    Team("SAC", "Sacramento", "Kings", 1610612758, 23),
    Team("SAS", "San Antonio", "Spurs", 1610612759, 24, ("SA",)),
    Team("TOR", "Toronto", "Raptors", 1610612761, 28),
    Team("UTA", "Utah", "Jazz", 1610612762, 26, ("UTAH", "UTH")),
    Team("WAS", "Washington", "Wizards", 1610612764, 27, ("WSH", "WSB", "Bullets", "Washington Bullets")),
)

_CODE_OF = {
    str(alias).upper(): team.code
    for team in TEAMS
    for alias in (team.code, team.name, team.nickname, team.nba_id, team.espn_id, *team.also_known_as)
}
CODES = frozenset(_CODE_OF.values())


def team_code(provided: str | int) -> str:
    """Today's code for any provider's code, id or name. An All-Star team or a guest club keeps its own."""
    alias = str(provided).strip().upper()
    return _CODE_OF.get(alias, alias)


def find_team(typed: str) -> str:
    """The code of the one team that a person means by a code, a city or part of a name."""
    if (code := team_code(typed)) in CODES:
        return code
    matches = [team for team in TEAMS if f" {code}" in f" {team.name.upper()}"]
    if len(matches) == 1:
        return matches[0].code
    named = {
        name.upper(): team for team in TEAMS for name in (team.city, team.nickname, team.name, team.code)
    }
    if not matches and (close := get_close_matches(code, named, n=1)):
        meant = named[close[0]]
        raise HoopcastError(f"{typed!r} names no team: did you mean the {meant.name} ({meant.code})?")
    choices = ", ".join(team.code for team in matches or TEAMS)
    raise HoopcastError(f"{typed!r} names {'more than one' if matches else 'no'} team: use one of {choices}")
