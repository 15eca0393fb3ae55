"""On a neutral court, each feed may call a different team the home team."""

from msgspec.structs import replace

from hoopcast.game.game import Game
from hoopcast.game.plays import OTHER_SIDE
from hoopcast.publishing import Line


def hosted_by(home_team: str, game: Game) -> Game:
    """Give the game with its sides exchanged, if it has `home_team` as the visitors."""
    header = game.header
    if header.away_team != home_team:
        return game
    plays = [
        replace(
            play,
            side=play.side and OTHER_SIDE[play.side],
            home_score=play.away_score,
            away_score=play.home_score,
            provider_p_home=None if play.provider_p_home is None else 1 - play.provider_p_home,
        )
        for play in game.plays
    ]
    return replace(
        game,
        header=replace(header, home_team=home_team, away_team=header.home_team, prior=None),
        plays=plays,
        home_score=game.away_score,
        away_score=game.home_score,
        players=[replace(player, side=OTHER_SIDE[player.side]) for player in game.players],
        box_scores=[replace(box, side=OTHER_SIDE[box.side]) for box in game.box_scores],
    )


def line_for(home_team: str, game: Game) -> Line | None:
    """Give the game's line, with a margin that is positive when `home_team` is favoured."""
    prior = game.header.prior
    if prior is None:
        return None
    turned = game.header.away_team == home_team and prior.line_margin
    return Line(-turned if turned else prior.line_margin, prior.line_total)
