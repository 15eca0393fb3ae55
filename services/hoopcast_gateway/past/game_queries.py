"""These queries report on one of the history's games. They run in the process of `HistoryReader.games`."""

from msgspec.structs import asdict, astuple, replace

from hoopcast import past_game
from hoopcast.analysis.credit_from_curve import game_credit
from hoopcast.errors import HoopcastError, NotFoundError
from hoopcast.history import listings, stored_tables
from hoopcast.history.connection import Connection, connected_league
from hoopcast.history.outside_forecasts import stored_curves
from hoopcast.messages.curve import CurveUpdate, Point, game_story
from hoopcast.messages.outside import SourceCurve, SourcePoint
from hoopcast.messages.past import GameReport, PastGame
from hoopcast_gateway.delay import NOW
from hoopcast_gateway.past.history_reader import GameRequest


def report(connection: Connection, wanted: GameRequest) -> GameReport:
    game = _game(connection, wanted)
    return GameReport(*(getattr(game, name) for name in GameReport.__struct_fields__))


def curve(connection: Connection, wanted: GameRequest) -> list[Point]:
    return _game(connection, wanted).curve


def sources(connection: Connection, wanted: GameRequest) -> list[SourceCurve]:
    whole = past_game(wanted.game_id, wanted.run, history=connection)
    game = _as_requested(connection, whole, wanted)
    if not whole.run:
        return _feed_curves(connection, game)
    # The run may have followed the game under another feed's id.
    curves = stored_curves(connection, whole.run, (whole.latest or whole.evaluation or whole.game).game_id)
    if len(game.curve) < len(whole.curve):
        for each in curves:
            each.points = [point for point in each.points if point.seq < game.curve[-1].seq]
    return [each for each in curves if each.points]


def _feed_curves(connection: Connection, game: PastGame) -> list[SourceCurve]:
    """Give the probabilities that came with an imported game's plays, if any did."""
    stored = stored_tables.select_by_id(connection, [game.game.game_id])
    theirs = dict(stored.plays.select("id", "provider_p_home").iter_rows())
    points = [
        SourcePoint(point.seq, point.elapsed, p_home, point.p_home)
        for point in game.curve
        if (p_home := theirs.get(point.play_id)) is not None
    ]
    return [SourceCurve(stored.games["provider"][0], "feed", points)] if points else []


def _game(connection: Connection, wanted: GameRequest) -> PastGame:
    whole = past_game(wanted.game_id, wanted.run, history=connection)
    return _as_requested(connection, whole, wanted)


def _as_requested(connection: Connection, game: PastGame, wanted: GameRequest) -> PastGame:
    if wanted.moment == NOW:
        return game
    if game.source == "published":
        return _as_of(game, wanted.moment, connection)
    if wanted.names_a_time:
        raise HoopcastError("the parameter 'at' needs a curve that was published, and this game has none")
    if game.game.game_id in {listings.stored_id(connection, game_id) for game_id in wanted.held_back}:
        raise NotFoundError("the history's copy of it is held back by the delay")
    return game


def _as_of(game: PastGame, moment: float, connection: Connection) -> PastGame:
    """Cut a published game short. Only the plays that stand are stored, so a mistake does not come back."""
    points = [point for point in game.curve if point.received_at and point.received_at.timestamp() <= moment]
    if len(points) == len(game.curve):
        is_due = game.evaluation and game.evaluation.evaluated_at.timestamp() <= moment
        return game if is_due else replace(game, evaluation=None)
    if not points:
        raise NotFoundError("the history has nothing of it that early")
    league, last = connected_league(connection), points[-1]
    so_far = replace(
        game.game,
        home_score=last.home_score,
        away_score=last.away_score,
        overtimes=max(last.period - league.clock.periods, 0),
    )
    return replace(
        game,
        game=so_far,
        status="live" if any(point.kind == "play" for point in points) else "scheduled",
        latest=None,
        highlights=[each for each in game.highlights if each.seq <= last.seq],
        corrections=[each for each in game.corrections if each.seq <= last.seq],
        evaluation=None,
        **asdict(game_story(CurveUpdate(*astuple(point)) for point in points)),
        **asdict(game_credit(points, league)),
    )
