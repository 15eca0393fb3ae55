"""What follows from the declaration of a column or a kind, and what must never change in storage."""

import numpy as np
import pytest

from hoopcast.game.league import NBA
from hoopcast.game.plays import KIND_BY_CODE, Kind
from hoopcast.game.snapshots import PACKED_ROW, Snapshots
from hoopcast.messages.packed import PackedSnapshots
from hoopcast.tables.game_tables import KIND
from tests.support.plays import basket, folded

SNAPSHOTS = folded(basket("1 9:00", "home"), basket("1 8:50", "away", 3))
PACKED = PackedSnapshots.pack(SNAPSHOTS)


def test_released_columns_keep_their_places_in_a_packed_row():
    released = [("period", "i1"), ("clock", "<f8"), ("home_score", "<i2"), ("away_score", "<i2")]
    released += [("possession", "i1"), ("free_throws", "i1"), ("next_ball", "i1"), ("momentum", "<i2", 3)]
    assert PACKED_ROW.descr[:8] == np.dtype(released).descr


@pytest.mark.parametrize("row_bytes", [16, PACKED_ROW.itemsize + 2])
def test_rows_from_a_build_with_fewer_or_more_columns_are_read(row_bytes):
    rows = np.frombuffer(PACKED.packed, np.uint8).reshape(3, -1)
    other = PackedSnapshots(np.hstack([rows, rows])[:, :row_bytes].tobytes(), row_bytes)
    both = other.last(2).followed_by(PACKED.last(1)).unpack(NBA)
    assert both.lead.tolist() == [2, -1, -1]
    assert both.momentum[:, 0].tolist() == ([0, 0, -1] if row_bytes == 16 else [2, -1, -1])
    assert other.agrees_with(PACKED)
    assert not other.last(1).agrees_with(PackedSnapshots.pack(SNAPSHOTS[:1]))


def test_columns_that_are_not_given_are_zero():
    made = Snapshots.from_columns(NBA, period=2, clock=[30.5, 0], home_score=9)
    assert (made.elapsed.tolist(), made.lead.tolist()) == ([1409.5, 1440], [9, 9])
    assert made.momentum.tolist() == [[0, 0, 0]] * 2


def test_released_kinds_keep_their_codes():
    released = """other shot free_throw technical_free_throw flagrant_free_throw rebound turnover foul
        shooting_foul offensive_foul technical_foul flagrant_foul violation jump_ball substitution timeout
        review period_start period_end possession"""
    assert KIND.categories.to_list()[:20] == released.split()
    assert [kind.code for kind in KIND_BY_CODE] == list(range(len(Kind)))
