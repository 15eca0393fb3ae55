"""The pages of past games, in headless Chromium, on a desk and on a phone."""

import re

import polars as pl
import pytest
from msgspec import structs
from playwright.sync_api import expect

from hoopcast.history import finals
from tests.gateway.browser import expect_no_spill, expect_points, opened
from tests.gateway.records import ago
from tests.support.history import final, with_players
from tests.support.pipeline import forecasts_of, record_forecast, updates_of

WIDTHS = (1280, 390)

pytestmark = pytest.mark.usefixtures("workers_in_threads")


def test_after_an_import_game_7_of_the_2016_finals_is_three_steps_away(
    browser, gateway, data, database, run, monkeypatch
):
    monkeypatch.setattr("hoopcast.forecasts.season.odds._TREND_SIMULATIONS", 50)
    plays = pl.scan_parquet(data / "plays_v2" / "2015-16.parquet")
    in_the_finals = pl.col("GAME_ID").cast(pl.Int64).is_between(41500401, 41500407)
    plays.filter(in_the_finals).sink_parquet("finals.parquet")
    run(
        "history",
        "import",
        "finals.parquet",
        *(data / "game_logs" / f"{each}.csv" for each in ("2014-15", "2015-16")),
    )
    for width in WIDTHS:
        with opened(browser, gateway, width) as page:
            page.goto("/")
            page.get_by_role("link", name="Games", exact=True).click()
            page.get_by_label("Day", exact=True).fill("2016-06-19")
            page.get_by_role("link", name="2016 Finals, game 7").click()

            expect(page.locator("#scoreboard .away")).to_have_text("ClevelandCavaliersWon93")
            expect_points(page, len(gateway.get("/api/games/0041500407/curve")))
            expect(page.locator(".flag")).to_have_count(5)
            expect(page.locator("#biggest li").first).to_contain_text("Irving 25' 3PT")
            expect(page.locator("#outlook")).to_contain_text("Player of the gameKyrie Irving")
            expect(page.locator("#provenance")).to_contain_text("Computed afterwards")
            expect_no_spill(page)

            page.get_by_role("link", name="Warriors").click()
            expect(page.locator("#content h2")).to_have_text([re.compile("15.9$"), re.compile("73.9$")])
            expect_no_spill(page)
            page.get_by_role("link", name="Best").click()
            expect(page.locator(".ranking").first.get_by_role("link")).to_have_count(7)
            expect_no_spill(page)
            page.get_by_role("link", name="Players").click()
            page.get_by_label("Playoffs").check()
            expect(page.locator("#content")).to_contain_text("Plays are stored for 7 of")
            expect(page.locator("#content tbody")).to_contain_text("LeBron James")
            expect_no_spill(page)
            page.goto("/#view=odds&date=2016-04-01")
            expect(page.locator(".odds tbody tr")).to_have_count(30)
            expect(page.locator(".odds tr", has_text="Warriors")).to_contain_text(re.compile("68.7"))
            expect(page.locator("#content")).to_contain_text("As of the morning of Apr 1, 2016")
            page.get_by_role("link", name="Jazz").click()
            expect_points(page, 23, "#trend .trace")
            expect_no_spill(page)
            page.goto("/#game=0021500001")
            expect(page.locator("#no-curve")).to_contain_text("Only the result")


@pytest.mark.parametrize("width", WIDTHS)
def test_a_game_followed_live_has_the_same_page_once_kafka_has_lost_it(browser, gateway, connection, width):
    game = structs.replace(with_players(final()), run="live")
    updates = [structs.replace(each, published_at=ago()) for each in updates_of([game])]
    finals.add_final(connection, game)
    [forecast] = forecasts_of([game])
    gateway.send(*updates, record_forecast(connection, forecast))

    def told(page):
        page.goto(f"/#game={game.game_id}")
        expect_points(page, len(updates))
        expect(page.locator("#provenance")).to_contain_text("Published live")
        expect(page.locator("#outlook")).to_contain_text("Player of the game")
        return page.locator("#game, #biggest, #credited").all_inner_texts()

    with opened(browser, gateway, width) as page:
        live = told(page)
        expect(page.locator(".card")).to_have_count(1)
    gateway.restart(topic_prefix=f"{gateway.settings.topic_prefix}-empty")
    assert gateway.get("/api/runs") == []
    with opened(browser, gateway, width) as page:
        assert told(page) == live


def test_with_nothing_stored_each_view_says_how_to_bring_games_in(page):
    for view in ("games", "best", "players"):
        page.goto(f"/#view={view}")
        expect(page.locator("#content")).to_contain_text("hoopcast history import")
