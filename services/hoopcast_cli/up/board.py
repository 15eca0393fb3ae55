"""Holds what the terminal shows of a run: each game's latest update and evaluation, and the feed's status."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from msgspec import Struct

from hoopcast.game.game import is_counted
from hoopcast.messages.feed_status import FeedStatus
from hoopcast.messages.public import Evaluation, RollingScore, Update, supersedes

BoardRecord = Update | Evaluation | FeedStatus


class Unscored(Struct):
    game_id: str
    reason: str


class RunSummary(Struct):
    """Says how a run went. Scores are the default model's, as means over games."""

    run: str
    games: int
    brier: float | None
    log_loss: float | None
    model: str | None
    brier_by_model: dict[str, float]
    unscored: list[Unscored]


def default_first(evaluation: Evaluation) -> list[RollingScore]:
    default = evaluation.scores[0].model.partition(":")[0] if evaluation.scores else None
    return sorted(evaluation.rolling, key=lambda score: score.model != default)


@dataclass
class Board:
    run: str
    planned: list[str]  # The ids of a replay's games. Today's games are not known ahead.
    updates: dict[str, Update] = field(default_factory=dict)
    evaluations: dict[str, Evaluation] = field(default_factory=dict)  # Oldest first.
    newest: Evaluation | None = None
    feed_status: FeedStatus | None = None

    @property
    def rolling(self) -> list[RollingScore]:
        return default_first(self.newest) if self.newest else []

    @property
    def results(self) -> dict[str, Evaluation]:
        """Give the evaluations of the games that are over, and have not been reopened since."""
        return {game_id: each for game_id, each in self.evaluations.items() if not self._is_reopened(each)}

    def note(self, record: BoardRecord) -> bool:
        """Keep a record, and tell whether it is a milestone: a new status, period, result or feed status."""
        if isinstance(record, FeedStatus):
            known, self.feed_status = self.feed_status, record
            return not known or known.message != record.message
        if record.run != self.run:
            return False
        return self._note_update(record) if isinstance(record, Update) else self._note_evaluation(record)

    def _note_update(self, update: Update) -> bool:
        known = self.updates.get(update.game_id)
        if known and update.seq < known.seq:
            # A repeat after a crash was received before the update in hand. A later one starts `seq` anew.
            if not (update.received_at and known.received_at and update.received_at > known.received_at):
                return False
            self.evaluations.pop(update.game_id, None)
        self.updates[update.game_id] = update
        moved_on = not known or (known.status, known.period) != (update.status, update.period)
        return moved_on and update.status != "final"  # Its evaluation tells of a final.

    def _note_evaluation(self, evaluation: Evaluation) -> bool:
        if not self.newest or evaluation.evaluated_at >= self.newest.evaluated_at:
            self.newest = evaluation
        known, update = self.evaluations.get(evaluation.game_id), self.updates.get(evaluation.game_id)
        # An evaluation of the latest update stands even if `seq` has started anew since the one before it.
        renumbered = (
            known and update and update.seq == evaluation.seq and evaluation.evaluated_at > known.evaluated_at
        )
        if not (supersedes(evaluation, known) or renumbered):
            return False
        self.evaluations[evaluation.game_id] = evaluation
        return not known or _outcome(known) != _outcome(evaluation)

    def _is_reopened(self, evaluation: Evaluation) -> bool:
        update = self.updates.get(evaluation.game_id)
        if not update or update.status == "final":
            return False
        return update.seq >= evaluation.seq or update.published_at > evaluation.evaluated_at

    def summary(self) -> RunSummary:
        scored = [each.scores for each in self.results.values() if each.scores and is_counted(each.stage)]
        briers: dict[str, list[float]] = {}
        for score in (score for scores in scored for score in scores if score.basis == "seconds"):
            briers.setdefault(score.model, []).append(score.brier)
        return RunSummary(
            run=self.run,
            games=len(scored),
            brier=fmean(scores[0].brier for scores in scored) if scored else None,
            log_loss=fmean(scores[0].log_loss for scores in scored) if scored else None,
            model=scored[-1][0].model if scored else None,
            brier_by_model={model: fmean(values) for model, values in briers.items()},
            unscored=list(self._unscored()),
        )

    def _unscored(self) -> Iterable[Unscored]:
        for game_id in self.planned or self.evaluations:
            evaluation = self.evaluations.get(game_id)
            if not evaluation:
                yield Unscored(game_id, "no final has reached the evaluator")
            elif evaluation.not_scored:
                yield Unscored(game_id, evaluation.not_scored)
            elif self._is_reopened(evaluation):
                yield Unscored(game_id, "the game went on after its final")
            elif not is_counted(evaluation.stage):
                yield Unscored(game_id, "preseason and All-Star games are not counted")


def _outcome(evaluation: Evaluation) -> tuple[object, ...]:
    """Give what stays the same when a crash repeats an evaluation, unlike its time and rolling scores."""
    return evaluation.home_score, evaluation.away_score, evaluation.not_scored, evaluation.scores
