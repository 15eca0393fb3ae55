from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from .live_games import LIVE_GAMES
from .model_quality import MODEL_QUALITY
from .pipeline_health import PIPELINE_HEALTH

FOLDER = Path(__file__).parents[2] / "helm/hoopcast/files/dashboards"

_BOARDS = {"live-games": LIVE_GAMES, "model-quality": MODEL_QUALITY, "pipeline-health": PIPELINE_HEALTH}


def files() -> dict[str, str]:
    encode = JSONEncoder(indent=2, sort_keys=True).encode
    return {f"{name}.json": encode(board) + "\n" for name, board in _BOARDS.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (FOLDER / name).write_text(text)
