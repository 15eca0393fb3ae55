"""Lists the numbers behind each league's player ratings."""

from collections.abc import Mapping
from dataclasses import dataclass

from hoopcast.game.league import NBA, WNBA, League
from hoopcast.rating.kalman import Term


@dataclass(frozen=True, eq=False)
class PlayerSettings:
    """Values and variances are in points for each game of regulation length."""

    game_variance: float
    own_term: Term  # what a player's box scores miss
    team_form: Term
    home_court: Term
    back_to_back: Term
    weight_variance: float  # of each box-score feature's weight, before any game is seen

    per_36: Mapping[str, tuple[float, float]]  # each count's usual rate, and by how much players differ
    minutes_to_believe: float  # in a player's rates
    long_career: float  # in games
    # Shots go in partly by chance: the points of a make, its usual rate, and how much of the rest is luck.
    luck: Mapping[str, tuple[int, float, float]]

    # Of a gap in value, the share that reaches the final margin. Leaders coast, though less in the playoffs.
    regular_share: float
    playoff_share: float
    points_a_fit_minute: float  # A side that is short of its usual players is worse than their values say.
    share_power: float  # The minutes that decide a game go to those who play most.
    team_rating_weight: float  # It has seen the games that have no stints, and the shares leave room for it.
    coverage_kept: float  # by each game, of the share of a team's games that had stints
    coverage_after_a_lost_season: float  # how much of that share outlasts a season with no games known


_NBA = PlayerSettings(
    game_variance=260.0,
    own_term=Term(0.0, 4.5, half_life=3500, offseason_carryover=0.85),
    team_form=Term(0.0, 2.0, half_life=30, offseason_carryover=0.0),
    home_court=Term(NBA.home_court_points, 1.0, half_life=4000),
    back_to_back=Term(-2.0, 0.5),
    weight_variance=0.02,
    per_36={
        **{"pts": (15.0, 4.0), "fga": (12.4, 3.0), "fg3m": (1.2, 0.8), "fg3a": (3.3, 2.0)},
        **{"ftm": (2.6, 1.2), "fta": (3.4, 1.5), "oreb": (1.6, 1.2), "dreb": (4.8, 1.8)},
        **{"ast": (3.3, 2.0), "tov": (2.1, 0.7), "stl": (1.1, 0.4), "blk": (0.7, 0.6), "pf": (3.0, 0.9)},
    },
    minutes_to_believe=200.0,
    long_career=400,
    luck={"fg3": (3, 0.36, 0.25), "ft": (1, 0.77, 0.5)},
    regular_share=0.66,
    playoff_share=0.95,
    points_a_fit_minute=1 / 48,
    share_power=1.2,
    team_rating_weight=0.12,
    coverage_kept=0.96,
    coverage_after_a_lost_season=1.0,
)
# Chosen on the games of 2012 to 2019. The rates are those of 2010 to 2019.
_WNBA = PlayerSettings(
    game_variance=200.0,
    own_term=Term(0.0, 6.0, half_life=1500, offseason_carryover=0.8),
    team_form=Term(0.0, 3.0, half_life=90, offseason_carryover=0.0),
    home_court=Term(3.0, 0.7, half_life=4000),
    back_to_back=Term(-3.3, 0.5),
    weight_variance=0.04,
    per_36={
        **{"pts": (14.1, 4.0), "fga": (12.0, 3.0), "fg3m": (1.0, 0.9), "fg3a": (3.0, 2.4)},
        **{"ftm": (2.7, 1.3), "fta": (3.4, 1.6), "oreb": (1.7, 1.1), "dreb": (4.4, 1.8)},
        **{"ast": (3.1, 1.6), "tov": (2.4, 0.7), "stl": (1.3, 0.5), "blk": (0.7, 0.7), "pf": (3.3, 1.1)},
    },
    minutes_to_believe=150.0,
    long_career=170,
    luck={"fg3": (3, 0.34, 0.3), "ft": (1, 0.79, 0.5)},
    regular_share=0.75,
    playoff_share=0.92,
    points_a_fit_minute=0.012,
    share_power=1.1,
    team_rating_weight=0.03,
    coverage_kept=0.9,
    coverage_after_a_lost_season=0.0,  # The shipped team ratings are years newer than the players'.
)

SETTINGS: dict[League, PlayerSettings] = {NBA: _NBA, WNBA: _WNBA}
