"""A game's records as a feed would give them: growing, with mistakes that are put right later."""

from msgspec.structs import replace

from hoopcast.game.plays import Kind, Play


def edited_records(game, rng, polls):
    """About `polls` copies of a finished game, ending with the true one."""
    cuts = sorted(rng.sample(range(10, len(game.plays)), polls))
    copies = [replace(game, status="scheduled", plays=[], home_score=None, away_score=None)]
    for cut in cuts:
        mistake = rng.choice([list, list, _forgotten, _overturned, _misspelt, _never_happened])
        copies.append(replace(copies[0], status="live", plays=mistake(game.plays[:cut])))
    if rng.random() < 0.2:
        copies.append(replace(game, home_score=game.away_score, away_score=game.home_score))
    copies.append(game)
    return [replace(copy, as_of=position) for position, copy in enumerate(copies)]


def _forgotten(plays):
    return plays[:-4] + plays[-3:]


def _overturned(plays):
    last = plays[-1]
    return [*plays, Play("overturned", last.period, last.clock, Kind.SHOT, 3, "home", text="Under review")]


def _misspelt(plays):
    return [*plays[:-2], replace(plays[-2], text="Tpyo"), plays[-1]]


def _never_happened(plays):
    return [*plays[:-1], replace(plays[-2], id="twice"), plays[-1]]
