from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from .live_games import LIVE_GAMES
from .model_quality import MODEL_QUALITY
from .pipeline_health import PIPELINE_HEALTH

FOLDER = Path(__file__).parents[2] / "helm/hoopcast/files/dashboards"


def files() -> dict[str, str]:
    encode = JSONEncoder(indent=2, sort_keys=True).encode
    return {f"{each.uid}.json": encode(each) + "\n" for each in (LIVE_GAMES, MODEL_QUALITY, PIPELINE_HEALTH)}


if __name__ == "__main__":
    for name, text in files().items():
        (FOLDER / name).write_text(text)
