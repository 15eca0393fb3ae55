"""Lists the WNBA's franchises, and the names that they and the folded ones have had."""

from hoopcast.game.seasons import WNBA_CALENDAR
from hoopcast.game.teams import FormerName, Team, TeamName, Teams

_FRANCHISES = (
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

_FORMER_NAMES = (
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

WNBA_TEAMS = Teams(_FRANCHISES, _FORMER_NAMES, WNBA_CALENDAR)
