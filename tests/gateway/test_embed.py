"""The graphic at /embed, in headless Chromium."""

import io
import time

import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from hoopcast.history import finals
from tests.gateway.browser import expect_no_spill, expect_points
from tests.gateway.records import ago, update, whole_game
from tests.support.history import final


def test_the_bar_follows_a_team_and_hides_whenever_it_might_be_wrong(page, gateway):
    graphic = page.locator("#graphic")
    gateway.send(update(1, game_id="other", home_team="NYK", away_team="MIA"))
    page.goto("/embed?team=lal")
    gateway.send(update(1, p_home=0.75, home_score=12, away_score=9, period=1, clock=300))
    expect(page.locator("#score")).to_have_text("LAL9Q1 5:0012BOS")
    expect(page.locator("#chances")).to_have_text("25%Simulated: chance to win75%")
    away, home = (page.locator(f"#bar .{side}").bounding_box()["width"] for side in ("away", "home"))
    assert home / away == pytest.approx(3, rel=0.02)

    for seq, doubt in [(2, {"stale": True}), (4, {"published_at": ago(seconds=20)})]:
        gateway.send(update(seq, **doubt))
        expect(graphic).to_be_hidden()
        gateway.send(update(seq + 1))
        expect(graphic).to_be_visible()


def test_even_a_final_is_hidden_while_the_gateway_is_away(page, gateway):
    gateway.send(*whole_game())
    page.clock.install()
    page.goto("/embed?game=g")
    expect(page.locator("#score")).to_contain_text("Final")
    gateway.stop()
    page.clock.fast_forward(16_000)
    expect(page.locator("#graphic")).to_be_hidden()
    expect(page.locator("body")).to_have_text("", use_inner_text=True)
    gateway.start()
    page.clock.fast_forward(16_000)
    expect(page.locator("#graphic")).to_be_visible()


def test_each_view_fits_each_frame_and_leaves_the_rest_transparent(page, gateway):
    updates = whole_game(home_team="<b>A very long name indeed</b>")
    gateway.send(*updates)
    for view in ("bar", "curve"):
        page.goto(f"/embed?game=g&view={view}")
        expect(page.locator("#score .home")).to_contain_text("<b>A very")
        for width, height in [(300, 80 if view == "bar" else 240), (390, 844), (1920, 1080)]:
            page.set_viewport_size({"width": width, "height": height})
            box = page.locator("#graphic").bounding_box()
            assert 0 <= box["y"] <= height - box["height"] + 0.5
            assert page.locator("#graphic").evaluate("plate => plate.scrollWidth <= plate.clientWidth")
            expect_no_spill(page)
        opacity = imread(io.BytesIO(page.screenshot(omit_background=True)))[:, :, 3]
        assert opacity[: int(box["y"]) - 1].max() == 0
        assert opacity[int(box["y"]) + 10, 960] > 0.9
    expect_points(page, len(updates), "#plot .trace")


def test_a_delay_holds_the_score_and_the_curve_back(page, gateway):
    gateway.send(update(1, home_score=2, published_at=ago(seconds=4)))
    page.goto("/embed?game=g&view=curve&delay=3")
    expect(page.locator("#score .home b")).to_have_text("2")
    sent_at = time.monotonic()
    gateway.send(update(2, home_score=5))
    gateway.holds(2)
    expect_points(page, 1, "#plot .trace")
    expect(page.locator("#score .home b")).to_have_text("5")
    assert time.monotonic() - sent_at >= 3
    expect_points(page, 2, "#plot .trace")


def test_a_game_from_the_history_is_shown_by_its_id(page, gateway, connection, workers_in_threads):
    game = final()
    finals.add_final(connection, game)
    page.goto(f"/embed?game={game.game_id}&view=curve")
    expect(page.locator("#score")).to_contain_text(f"{game.away_score}Final/OT{game.home_score}")
    expect_points(page, len(gateway.get(f"/api/games/{game.game_id}/curve")), "#plot .trace")


def test_a_wrong_address_is_explained_and_shows_no_game(page, gateway):
    gateway.send(update())
    for query, words in {
        "": "Name one game",
        "game=g&team=BOS": "Name one game",
        "team=XYZ": "XYZ is no team's code",
        "game=g&view=pie": "bar or curve",
        "game=g&delay=30s": "from 0 to 600 seconds",
        "game=g&delay=601": "from 0 to 600 seconds",
        "game=g&dealy=30": "dealy",
    }.items():
        page.goto(f"/embed?{query}")
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(page.locator("#graphic")).to_be_hidden()
