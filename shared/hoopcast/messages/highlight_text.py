"""Writes a highlight's sentence."""

from hoopcast.game.plays import Side
from hoopcast.messages.highlight_rules import QUOTED_CHARACTERS, Matchup, Moment, chance_of
from hoopcast.text import printable


def is_upset(matchup: Matchup, moment: Moment) -> bool:
    return moment.kind == "final" and moment.side is not None and matchup.is_underdog(moment.side)


def sentence(matchup: Matchup, moment: Moment) -> str:
    """Write the moment on one line that needs nothing else to be understood."""
    leader: Side = "home" if moment.home_score > moment.away_score else "away"
    ahead, behind = _name(matchup, leader), _name(matchup, "away" if leader == "home" else "home")
    low, high = sorted((moment.home_score, moment.away_score))
    clock = matchup.league.clock
    score = f"{ahead} lead {behind} {high}-{low}" if high > low else f"{ahead} and {behind} tied at {high}"
    standing = f"{score}, {clock.describe(moment.period, moment.clock)}"
    side = moment.side or leader
    team, chance = _name(matchup, side), _percent(chance_of(side, moment.p_home))
    pregame = _percent(chance_of(side, matchup.pregame_p_home))

    match moment.kind:
        case "close_and_late":
            return f"Close and late: {standing}."
        case "upset_brewing":
            return f"Upset brewing: {standing}. Their chance was {pregame} at tip-off, and is {chance}."
        case "comeback":
            return f"Comeback: down {moment.deficit} earlier, {standing}."
        case "huge_play":
            before = _percent(chance_of(side, moment.p_home - moment.p_change))
            swing = f"{team} go from {before} to {chance} to win"
            return f"Huge play: {_quoted(moment.play_text)}{swing}. {standing}."
        case "overtime":
            return f"Overtime: {score}."
        case "final":
            overtimes = moment.period - clock.periods
            length = (
                "" if overtimes < 1 else " in overtime" if overtimes == 1 else f" in {overtimes} overtimes"
            )
            result = f"{ahead} beat {behind} {high}-{low}{length}"
            if is_upset(matchup, moment):
                return f"Final, an upset: {result}. Their chance was {pregame} at tip-off."
            return f"Final: {result}."


def withdrawal(matchup: Matchup, moment: Moment) -> str:
    return f'Correction: disregard "{sentence(matchup, moment)}"'


def _name(matchup: Matchup, side: Side) -> str:
    code = matchup.home_team if side == "home" else matchup.away_team
    season = matchup.league.calendar.season_of(matchup.date) if matchup.date else None
    return matchup.league.teams.name_in(code, season).nickname


def _percent(chance: float) -> str:
    """Write a percentage that is never rounded to 0% or 100%."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def _quoted(text: str) -> str:
    """Give the feed's words as a short sentence of printable characters, or nothing if there are none."""
    words = " ".join(printable(text[:QUOTED_CHARACTERS]).split()).rstrip(".")
    return words and words + ("… " if len(text) > QUOTED_CHARACTERS else ". ")
