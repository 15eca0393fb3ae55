"""What is known of one run: each game's latest update, and its evaluation."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from msgspec import Struct

from hoopcast.streaming.messages import Evaluation, RollingScore, Update


class Unscored(Struct):
    game_id: str
    reason: str


class Summary(Struct):
    """Scores are the default model's, as means over games."""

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

    @property
    def rolling(self) -> list[RollingScore]:
        return default_first(self.newest) if self.newest else []

    def note(self, record: Update | Evaluation) -> bool:
        """Take a record in. True for a milestone: a new status or period, or a new result."""
        if record.run != self.run:
            return False
        return self._note_update(record) if isinstance(record, Update) else self._note_evaluation(record)

    def _note_update(self, update: Update) -> bool:
        known = self.updates.get(update.game_id)
        if known and update.seq < known.seq:
            return False
        self.updates[update.game_id] = update
        moved_on = not known or (known.status, known.period) != (update.status, update.period)
        return moved_on and update.status != "final"  # Its evaluation tells of a final.

    def _note_evaluation(self, evaluation: Evaluation) -> bool:
        if not self.newest or evaluation.evaluated_at >= self.newest.evaluated_at:
            self.newest = evaluation
        known = self.evaluations.get(evaluation.game_id)
        if known and evaluation.seq <= known.seq:
            return False
        self.evaluations[evaluation.game_id] = evaluation
        return True

    def summary(self) -> Summary:
        scored = [evaluation.scores for evaluation in self.evaluations.values() if evaluation.scores]
        briers: dict[str, list[float]] = {}
        for score in (score for scores in scored for score in scores if score.basis == "seconds"):
            briers.setdefault(score.model, []).append(score.brier)
        return Summary(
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
