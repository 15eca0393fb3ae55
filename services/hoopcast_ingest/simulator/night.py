"""Chooses who plays whom on a simulated night, and how strong they are."""

from random import Random

from hoopcast.game.game import Game, Header
from hoopcast.game.league import League
from hoopcast.game.prior import Prior
from hoopcast_ingest.simulator.court import Court
from hoopcast_ingest.simulator.scoresheet import Scoresheet

# The standard deviation of a team's strength, in points a game.
_SPREAD_OF_STRENGTHS = 4.5


def simulate_night(seed: int, games: int, league: League) -> list[Game]:
    """Return finished games, the same for the same seed. No team plays twice while two are idle."""
    rng = Random(seed)
    codes = sorted(league.teams.codes)
    idle: list[str] = []
    night = []
    for number in range(1, games + 1):
        idle = idle if len(idle) > 1 else rng.sample(codes, len(codes))
        night.append(_simulate(f"sim-{seed}-{number}", idle.pop(), idle.pop(), league, rng))
    return night


def _simulate(game_id: str, home_team: str, away_team: str, league: League, rng: Random) -> Game:
    home_strength, away_strength = (rng.gauss(0, _SPREAD_OF_STRENGTHS) for _ in range(2))
    expected_margin = round(league.home_court_points + home_strength - away_strength, 1)
    sheet = Scoresheet(league, {"home": home_team, "away": away_team})
    Court(sheet, expected_margin, rng).play_game()
    prior = Prior(expected_margin, "rating", expected_total=2.0 * league.typical_points)
    return Game(
        game_id=game_id,
        run="simulated",
        header=Header(home_team, away_team, "simulated", prior=prior, league=league.name),
        status="final",
        as_of=len(sheet.plays) + 1,
        plays=sheet.plays,
        home_score=sheet.score["home"],
        away_score=sheet.score["away"],
    )
