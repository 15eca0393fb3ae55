"""Scores every second of held-out games."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np
import polars as pl

from hoopcast.game.arrays import Bools, Floats, Ints
from hoopcast.game.seconds import every_second
from hoopcast.game.snapshots import Snapshots
from hoopcast.models.interface import Season
from hoopcast.models.versions import ModelVersion
from hoopcast.scoring import ReliabilityBins, log_losses, reliability, squared_errors

# For each measure, each game's total and its weight. Their sums divide to give the measure.
Totals = Mapping[str, tuple[Floats, Ints]]

MEASURES = {
    "brier": "Brier",
    "brier_regulation": "Brier, regulation",
    "brier_clutch": "Brier, clutch",
    "log_loss": "Log loss",
}

_CLUTCH_SECONDS = 120
_CLUTCH_LEAD = 6

DEFINITIONS = {
    "brier": "The squared error of the home team's chance, averaged over a game's seconds and then over"
    " games. Always saying 50% scores 0.25, and 0 is perfect.",
    "brier_regulation": "The same, without overtime.",
    "brier_clutch": f"The same, pooled over the seconds of the last {_CLUTCH_SECONDS // 60} minutes and"
    f" overtime when the lead is {_CLUTCH_LEAD} or less.",
    "log_loss": "Minus the natural logarithm of the chance given to the winner, averaged as Brier is."
    " It punishes false certainty more. Always saying 50% scores 0.693.",
}


@dataclass(frozen=True)
class Scorecard:
    """A scorecard holds the scores of one model on some games."""

    games: pl.DataFrame  # a row for each: MEASURES, where `brier_clutch` is a total over `clutch_seconds`
    errors_by_second: Floats  # of regulation, added up over the games
    reliability: ReliabilityBins

    @classmethod
    def joined(cls, cards: Sequence[Self]) -> Self:
        return cls(
            pl.concat([card.games for card in cards], rechunk=True),
            reduce(add, (card.errors_by_second for card in cards)),
            reduce(add, (card.reliability for card in cards)),
        )

    def totals(self) -> Totals:
        """Give the totals of each measure that these games have: some have no clutch seconds."""
        weights = dict.fromkeys(MEASURES, np.ones(self.games.height, dtype=np.intp))
        weights["brier_clutch"] = self.games["clutch_seconds"].to_numpy().astype(np.intp)
        return {name: (self.games[name].to_numpy(), each) for name, each in weights.items() if each.any()}

    def means(self) -> dict[str, float]:
        return {name: float(total.sum() / weight.sum()) for name, (total, weight) in self.totals().items()}


def score(version: ModelVersion, seasons: Sequence[Season]) -> Scorecard:
    batches = (batch for season in seasons for batch in season.batches())
    return Scorecard.joined([_score(version, batch) for batch in batches])


def game_briers(version: ModelVersion, seasons: Sequence[Season]) -> Floats:
    """Give the `brier` of each game, for less work than all of `score`."""
    briers = []
    for batch in (batch for season in seasons for batch in season.batches()):
        _, p_home, home_won, lengths = _each_second(version, batch)
        briers.append(_per_game(squared_errors(p_home, home_won), lengths) / lengths)
    return np.concatenate(briers)


def _each_second(version: ModelVersion, season: Season) -> tuple[Snapshots, Floats, Bools, Ints]:
    """Give every second with its forecast and its game's result, and then each game's length."""
    lengths = season.snapshots.lengths
    seconds = every_second(season.snapshots, lengths)
    return seconds, version.p_home(seconds, season.priors), np.repeat(season.home_won, lengths), lengths


def _per_game(values: Floats | Bools, lengths: Ints) -> Floats:
    return np.add.reduceat(values, lengths.cumsum() - lengths, dtype=np.float64)


def _score(version: ModelVersion, season: Season) -> Scorecard:
    seconds, p_home, home_won, lengths = _each_second(version, season)
    errors, elapsed = squared_errors(p_home, home_won), seconds.elapsed
    regulation = seconds.league.clock.regulation
    in_regulation = errors[elapsed < regulation].reshape(-1, regulation)
    clutch = (elapsed >= regulation - _CLUTCH_SECONDS) & (np.abs(seconds.lead) <= _CLUTCH_LEAD)
    games = {
        "brier": _per_game(errors, lengths) / lengths,
        "brier_regulation": in_regulation.mean(axis=1),
        "brier_clutch": _per_game(errors * clutch, lengths),
        "clutch_seconds": _per_game(clutch, lengths),
        "log_loss": _per_game(log_losses(p_home, home_won), lengths) / lengths,
    }
    return Scorecard(pl.DataFrame(games), in_regulation.sum(axis=0), reliability(p_home, home_won))
