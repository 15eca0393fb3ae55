"""Who gets the credit for each kind of play."""

from hoopcast.analysis.credit_from_curve import game_credit
from hoopcast.game.game import Player
from hoopcast.game.league import NBA
from hoopcast.game.plays import Kind, Play
from hoopcast.messages.curve import Point

ANN, BEA, CAT = Player(1, "Ann", "home"), Player(2, "Bea", "home"), Player(3, "Cat", "away")


def credit(*lines, whole=True):
    """Each line is the clock in the fourth period, kind, player, second player, points and change."""
    curve, plays, score = [], [], {"home": 0, "away": 0}
    for seq, (clock, kind, who, second, points, change) in enumerate(lines):
        score[who.side] += points
        named = (str(seq), kind, who.side, who.name)
        curve.append(
            Point(seq, "play", 4, clock, 2880 - clock, *score.values(), 0.5, change, "", seq, *named)
        )
        plays.append(
            Play(str(seq), 4, clock, kind, points, player=who.id, second_player=second and second.id)
        )
    return game_credit(curve, NBA, *([plays, [ANN, BEA, CAT]] if whole else []))


def parts(game, name):
    (player,) = (each for each in game.players if each.name == name)
    fields = set(player.__struct_fields__) - {"name", "side"}
    return {field: getattr(player, field) for field in fields if getattr(player, field)}


GAME = [
    (600, Kind.SHOT, ANN, BEA, 2, 0.04),
    (580, Kind.SHOT, CAT, BEA, 0, 0.02),
    (578, Kind.REBOUND, BEA, None, 0, 0.01),
    (560, Kind.TURNOVER, ANN, CAT, 0, -0.03),
]


def test_the_headline_has_shots_and_turnovers_and_the_rest_stands_beside_it():
    game = credit(*GAME)
    assert parts(game, "Ann") == {"wpa": 0.01, "shots": 0.04, "turnovers": -0.03}
    assert parts(game, "Bea") == {"rest": 0.07, "assists": 0.04, "blocks": 0.02, "rebounds": 0.01}
    assert parts(game, "Cat") == {"wpa": -0.02, "shots": -0.02, "rest": 0.03, "steals": 0.03}
    assert game.player_of_the_game.name == "Ann"


def test_a_curve_alone_gives_the_same_headline():
    alone, whole = (credit(*GAME, whole=whole).players for whole in (False, True))
    assert [(each.name, each.wpa) for each in alone] == [(each.name, each.wpa) for each in whole]


def test_a_foul_counts_for_whoever_takes_its_free_throws():
    game = credit(
        (500, Kind.FOUL, CAT, BEA, 0, 0.001),
        (500, Kind.SHOOTING_FOUL, CAT, None, 0, 0.03),
        (500, Kind.SUBSTITUTION, CAT, None, 0, 0.0),
        (500, Kind.FREE_THROW, ANN, None, 1, 0.01),
        (480, Kind.FOUL, CAT, BEA, 0, 0.002),
        (470, Kind.FREE_THROW, ANN, None, 0, -0.02),
        (460, Kind.OFFENSIVE_FOUL, ANN, CAT, 0, -0.05),
    )
    assert parts(game, "Ann") == {"wpa": -0.03, "free_throws": 0.02, "turnovers": -0.05}
    assert len(game.players) == 1


def test_the_clutch_goes_by_the_lead_before_the_play():
    threes = [
        (clock, Kind.SHOT, ANN, None, 3, change) for clock, change in ((301, 0.1), (300, 0.2), (9, 0.4))
    ]
    assert credit(*threes).players[0].clutch_wpa == 0.2


def test_the_player_of_the_game_is_on_the_winning_side():
    lines = (9, Kind.SHOT, CAT, None, 2, -0.4), (5, Kind.SHOT, ANN, None, 2, 0.3)
    assert credit(*lines).player_of_the_game is None
    assert credit(*lines, (1, Kind.SHOT, BEA, None, 2, 0.2)).player_of_the_game.name == "Ann"
    assert credit().players == []
