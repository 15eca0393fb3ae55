"""Recorded games, as their feeds had them at any moment, moved to today for a `FeedServer` to play."""

from datetime import UTC, datetime

import msgspec

from hoopcast.game.league import NBA
from tests.support.feed_server import NO_FILE, Reply

_ESPN_STATUS = {
    "scheduled": {"name": "STATUS_SCHEDULED", "state": "pre", "completed": False},
    "live": {"name": "STATUS_IN_PROGRESS", "state": "in", "completed": False},
    "final": {"name": "STATUS_FINAL", "state": "post", "completed": True},
    "postponed": {"name": "STATUS_POSTPONED", "state": "post", "completed": False},
    "suspended": {"name": "STATUS_SUSPENDED", "state": "in", "completed": False},
}
_NBA_STATUS = {
    "scheduled": (1, "7:00 pm ET"),
    "live": (2, "Q1"),
    "final": (3, "Final"),
    "postponed": (1, "PPD"),
}


class EspnGame:
    """By default Sacramento's 135-133 win in Milwaukee, who were favoured by 6.5."""

    feed = "espn"

    def __init__(self, data, game_id="401809997", starts_at=None, summary=None):
        self.game_id, self.starts_at = game_id, starts_at or datetime.now(UTC)
        self.path = f"/espn/summary?event={game_id}"
        self.whole = summary or msgspec.json.decode(
            (data / f"feeds/espn/summary_{game_id}.json").read_bytes()
        )
        self.plays = self.whole["plays"]

    @property
    def date(self):
        return NBA.calendar.game_date(self.starts_at)

    @property
    def scoreboard_path(self):
        return f"/espn/scoreboard?dates={self.date:%Y%m%d}"

    def event(self, status, score=None, teams=None, odds=True):
        """The game on the scoreboard. `score` and `teams` are the home team's, then the visitors'."""
        event = msgspec.json.decode(msgspec.json.encode(self.whole["header"]))  # `deepcopy` is far slower.
        (game,) = event["competitions"]
        game |= {"date": self.starts_at.isoformat(), "status": {"type": _ESPN_STATUS[status]}}
        if odds and status == "scheduled":
            game["odds"] = self.whole["pickcenter"]
        for number, side in enumerate(
            sorted(game["competitors"], key=lambda side: side["homeAway"] == "away")
        ):
            side["score"] = str(score[number]) if score else side["score"] if status == "final" else "0"
            side["team"]["abbreviation"] = teams[number] if teams else side["team"]["abbreviation"]
        return event

    def copy(self, plays=None, status="live", **changes):
        """The summary with these plays, or with the first so many."""
        return {
            "header": self.event(status, odds=False, **changes),
            "plays": plays if isinstance(plays, list) else self.plays[:plays],
            **{name: self.whole[name] for name in ("boxscore", "winprobability", "pickcenter")},
        }

    def final(self, **changes):
        return self.copy(status="final", **changes)

    def list_on(self, server, *statuses):
        server.serve(self.scoreboard_path, *({"events": [self.event(status)]} for status in statuses))

    def play_on(self, server, *copies):
        server.serve(self.path, *copies)


class NbaGame:
    """By default Charlotte's 110-107 win over Atlanta. A copy is a box score and a play-by-play."""

    feed = "nba"

    def __init__(self, data, game_id="0022500775", starts_at=None, documents=None):
        self.game_id, self.starts_at = game_id, starts_at or datetime.now(UTC)
        self.scoreboard_path = f"/nba/scoreboard/todaysScoreboard_{game_id[:2]}.json"
        self.path = f"/nba/playbyplay/playbyplay_{game_id}.json"
        self._box, play_by_play = documents or (
            msgspec.json.decode((data / f"feeds/nba_live/{kind}_{game_id}.json").read_bytes())["game"]
            for kind in ("boxscore", "playbyplay")
        )
        self.plays = play_by_play["actions"]

    def event(self, status, score=None, teams=None):
        number, text = _NBA_STATUS[status]
        score = score or (None if status == "final" else (0, 0))
        game = self._box | {"gameStatus": number, "gameStatusText": text, "gameTimeUTC": self.starts_at}
        for side, name in enumerate(("homeTeam", "awayTeam")):
            game[name] = game[name] | ({"score": score[side]} if score else {})
            game[name] |= {"teamTricode": teams[side]} if teams else {}
        return game

    def copy(self, plays=None, status="live", **changes):
        if status in ("scheduled", "postponed"):
            return NO_FILE
        actions = plays if isinstance(plays, list) else self.plays[:plays]
        return {"game": self.event(status, **changes)}, {"game": {"gameId": self.game_id, "actions": actions}}

    def final(self, **changes):
        return self.copy(status="final", **changes)

    def list_on(self, server, *statuses):
        server.serve(self.scoreboard_path, *({"scoreboard": {"games": [self.event(s)]}} for s in statuses))

    def play_on(self, server, *copies):
        pairs = [(copy, copy) if isinstance(copy, Reply) else copy for copy in copies]
        server.serve(f"/nba/boxscore/boxscore_{self.game_id}.json", *(box for box, _ in pairs))
        server.serve(self.path, *(play_by_play for _, play_by_play in pairs))
