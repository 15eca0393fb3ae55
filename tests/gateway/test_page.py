"""Tonight's page, in headless Chromium."""

import re
from datetime import UTC, datetime
from itertools import combinations, permutations

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from hoopcast.game.league import LEAGUES, WNBA
from hoopcast.game.plays import Kind, Play
from hoopcast.game.prior import InjuryEffect, ReportedAbsence
from hoopcast.messages.public import PlayoffChance, PlayoffOdds, Projection, SeriesOdds
from hoopcast.streaming.topics import OUTSIDE_FORECASTS
from tests.gateway.browser import expect_no_spill, expect_points
from tests.gateway.records import ago, evaluation, feed_status, highlight, played, update, whole_game
from tests.support.processes import eventually
from tests.support.simulated import simulate_game, so_far


def test_the_page_follows_a_game_from_nothing_to_its_score(page, gateway):
    page.goto("/")
    expect(page.get_by_text("No games yet")).to_be_visible()
    gateway.send(update(1, p_home=0.625))
    expect(page.locator("#scoreboard .home")).to_contain_text("Celtics63%")
    expect(page.locator("#scoreboard .away")).to_contain_text("Lakers37%")
    expect(page.locator("#origin")).to_have_text("Simulated")
    expect_points(page, 1)

    gateway.send(update(2), update(2), update(3, p_home=0.9999), update(3, kind="heartbeat", p_home=0.9999))
    expect(page.locator("#scoreboard .home")).to_contain_text(">99%")
    expect_points(page, 3)
    gateway.send(update(4, kind="correction", elapsed=1.0, p_home=0.08, text="A play was removed"))
    expect(page.locator("#play")).to_contain_text("Correction: A play was removed")
    expect_points(page, 2)

    gateway.send(update(5, kind="status", status="final", period=5, p_home=1.0), evaluation(brier=0.1234))
    expect(page.locator(".card")).to_contain_text("Final/OT")
    expect(page.locator("#outlook")).to_contain_text("low pointBOS")
    expect(page.locator("#rolling tbody")).to_contain_text("0.123")
    expect(page.locator("#reliability circle")).to_have_count(1)

    gateway.send(update(1, run="later", origin="replay", home_team="Guests"))
    expect(page.locator("#origin")).to_have_text("Replay")
    expect(page.locator("#scoreboard .home")).to_contain_text("Guests")
    expect(page.locator("#rolling")).to_have_text("No game has been scored yet.")
    expect_points(page, 1)
    expect(page.get_by_label("Run")).to_have_value("")
    page.get_by_label("Run").select_option("demo")
    expect(page.get_by_label("Run")).to_have_value("demo")
    expect(page.locator("#runs :checked")).not_to_contain_text("demo ·")
    expect(page.locator(".card")).to_contain_text("Final/OT")


def test_games_and_plays_can_be_chosen_by_pointer_and_by_keyboard(page, gateway):
    updates = whole_game()
    gateway.send(*updates, update(game_id="other", home_team="MIA"))
    gateway.holds(updates[-1].seq)
    gateway.holds(1, "other")
    page.goto("/")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.locator("#scoreboard")).to_contain_text("Heat")
    page.locator(".card").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect_points(page, len(updates))

    curve = page.get_by_role("slider")
    for key in ("Home", "ArrowRight", "ArrowRight"):
        curve.press(key)
    expect(page.locator("#play .words")).to_have_text(updates[2].text)
    biggest = max((u for u in updates if u.kind == "play"), key=lambda u: abs(u.p_change))
    page.locator("#biggest button").first.hover()
    expect(curve).to_have_attribute("aria-valuenow", str(biggest.seq))
    curve.hover(position={"x": curve.bounding_box()["width"] * 0.4, "y": 50})
    expect(page.locator("#play b")).to_contain_text("Q2")


def test_projections_lines_and_the_series_are_shown_where_there_are_any(page, gateway):
    projection = Projection(-4.2, -12.0, 3.0, 221.4, 208.0, 235.0, 2.5, 0.2, 228.5, 0.31)
    gateway.send(update(1, projection=projection, series=SeriesOdds(1, 3, 0.1)))
    page.goto("/")
    expect(page.locator("#outlook > div:not(:first-child)")).to_have_text(
        [
            "Final marginLAL by 4.280%: LAL by 12 to BOS by 3",
            "Final total22180%: 208 to 235",
            "To coverLAL 80%line: BOS by 2.5",
            "To go over31%line: 228.5",
            "To win the seriesLAL 90%LAL came in 3\N{EN DASH}1 up",
        ]
    )
    gateway.send(update(2, projection=replace(projection, p_home_covers=None, p_over=None)))
    expect(page.locator("#outlook dt")).to_have_text(["Before tip-off", "Final margin", "Final total"])


def test_a_regular_game_shows_what_it_is_worth_and_a_play_with_no_words_gets_some(page, gateway):
    stakes = PlayoffOdds(home=PlayoffChance(0.55, 0.6, 0.4), away=PlayoffChance(0.1, 0.2, 0.05))
    gateway.send(update(1, playoffs=stakes, text="", side="away", play_kind=Kind.POSSESSION, p_change=-0.1))
    page.goto("/")
    expect(page.locator("#outlook")).to_contain_text("BOS 55%60% with a win, 40% with a loss")
    expect(page.locator("#outlook")).to_contain_text("LAL 10%20% with a win, 5% with a loss")
    expect(page.locator("#biggest li")).to_contain_text("LAL possession")


def test_a_game_to_come_names_who_is_out(page, gateway):
    out = InjuryEffect(-3.2, ago(), (ReportedAbsence("A Star", "home", "day_to_day", -3.2),), ())
    gateway.send(update(1, status="scheduled", pregame=replace(update().pregame, injuries=out)))
    page.goto("/")
    expect(page.locator("#outlook")).to_contain_text("Injuries favourLAL by 3.2A Star (day to day)")


def test_plays_that_come_while_the_curve_is_on_its_way_are_added_to_it(page, gateway):
    held = []
    page.route("**/api/games/g/curve*", lambda route: held.append((route, route.fetch())))
    gateway.send(update(1))
    gateway.holds(1)
    page.goto("/")
    eventually(lambda: page.wait_for_timeout(20) or held)
    gateway.send(update(2), update(3, home_score=77))
    expect(page.locator("#scoreboard")).to_contain_text("77")
    route, response = held[0]
    route.fulfill(response=response)
    expect_points(page, 3)


def test_a_wnba_game_has_ten_minute_quarters_and_may_have_a_new_team(page, gateway):
    gateway.restart(league=WNBA)
    halftime = {"period": 2, "clock": 0.0, "elapsed": 1200.0}
    gateway.send(update(1, league="wnba", home_team="LVA", away_team="NEW", **halftime))
    page.goto("/")
    expect(page.locator("#scoreboard .name")).to_have_text(["NEW", "Las VegasAces"])
    expect(page.locator("#zoom")).to_contain_text("Last 10 min")
    for path, frame in (("/", "#curve"), ("/embed?team=NEW&view=curve", "#plot")):
        page.goto(path)
        even, dot = page.locator(f"{frame} .even"), page.locator(f"{frame} .cursor circle")
        middle = sum(float(even.get_attribute(end)) for end in ("x1", "x2")) / 2
        expect(dot).to_have_attribute("cx", re.compile(rf"^{int(middle)}\b"))


def test_a_feeds_words_stay_text(page, gateway):
    markup = "<img src=x onerror=alert(1)><b>&amp;"
    gateway.send(update(text=markup, p_change=0.2, home_team="<i>", away_team="constructor"))
    page.goto("/")
    expect(page.locator("#play .words")).to_have_text(markup)
    expect(page.locator("#biggest")).to_contain_text(markup)
    expect(page.locator(".card")).to_contain_text("<i>")
    expect(page.locator("main img, main i")).to_have_count(0)


def test_the_page_says_when_it_may_be_behind_and_recovers(page, gateway):
    notice, badge = page.get_by_role("status"), page.locator(".card .badge")
    page.clock.install(time=ago(hours=-5))  # a device's clock may be wrong
    gateway.send(update(1, stale=True))
    page.goto("/")
    expect(notice).to_contain_text("The feed for this game is not answering")
    expect(badge).to_have_text("Stale")

    gateway.send(update(2, published_at=ago(seconds=13)))
    expect(notice).to_contain_text("Nothing has come for this game in over 15 seconds")
    gateway.send(update(2, kind="heartbeat"))
    expect(notice).to_be_empty()
    expect(badge).to_have_count(0)

    gateway.stop()
    page.clock.fast_forward(16_000)
    expect(notice).to_contain_text("The connection to hoopcast is lost")
    gateway.start()
    gateway.send(update(3))
    expect_points(page, 3)
    expect(notice).to_be_empty()


def test_an_overturned_three_leaves_the_page_which_keeps_saying_why_the_score_fell(page, gateway):
    game = simulate_game(1)
    last = game.plays[19]
    three = Play("three", last.period, last.clock, Kind.SHOT, 3, "home", text="A deep three")
    believed = replace(so_far(game, 20), plays=[*game.plays[:20], three])
    updates = played(believed, so_far(game, 200))
    gateway.send(*updates[:21])
    page.goto("/")
    expect(page.locator("#biggest")).to_contain_text("A deep three")

    gateway.send(*updates[21:])
    for _ in ("as it happens", "for someone who comes later"):
        expect_points(page, 200)
        expect(page.locator("#corrections")).to_contain_text("A deep threeBOS \N{MINUS SIGN}3")
        biggest = gateway.get("/api/games/g")["biggest_plays"]
        expect(page.locator("#biggest .words")).to_contain_text([play["text"] for play in biggest])
        expect(page.locator("#biggest")).not_to_contain_text("A deep three")
        page.reload()
    assert "A deep three" not in str(gateway.get("/api/games/g/curve"))


def test_a_suspended_game_keeps_its_score_and_curve(page, gateway):
    half = so_far(simulate_game(1), 200)
    *_, last_play, suspended = updates = played(half, replace(half, status="postponed", plays=[], as_of=201))
    gateway.send(*updates)
    page.goto("/")
    expect(page.locator("#scoreboard .status")).to_have_text("Suspended")
    expect(page.locator("#scoreboard .home .score")).to_have_text(str(last_play.home_score))
    expect_points(page, suspended.seq)


def test_the_page_says_why_there_are_no_games_and_shows_no_old_replay_instead(page, gateway):
    gateway.send(update(origin="replay", published_at=ago(days=1)))
    page.goto("/")
    expect(page.locator(".card")).to_have_count(1)
    for status in (feed_status(), feed_status("refused", "ESPN refuses <b>us</b>: run hoopcast doctor.")):
        gateway.send(status)
        expect(page.locator("#feed")).to_have_text(status.message)
        expect(page.locator("#feed")).to_be_visible()
        expect(page.locator("#chosen")).to_be_hidden()
        expect(page.get_by_text("No games yet")).to_be_hidden()

    gateway.send(feed_status("following", "Following 1 game."), update(run="live", origin="live"))
    expect(page.locator("#origin")).to_have_text("Live")
    expect(page.locator("#feed")).to_be_hidden()


@pytest.mark.parametrize("unset", [datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)])
def test_a_time_at_either_end_of_the_calendar_is_drawn(page, gateway, unset):
    pregame = replace(update().pregame, starts_at=unset)
    listed = {"origin": "live", "pregame": pregame, "date": unset.date()}
    gateway.send(update(status="scheduled", **listed), update(game_id="h", status="final", **listed))
    page.goto("/#game=h")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.locator("#scoreboard")).to_contain_text("Celtics")
    expect(page.locator("#chosen")).not_to_contain_text("Invalid")


def test_nothing_spills_off_a_phone(page, gateway):
    gateway.send(*whole_game(home_team="MIN", away_team="POR")[:-1], evaluation(), update(game_id="other"))
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto("/#game=g")
    expect(page.locator("#biggest li")).to_have_count(5)
    expect(page.locator("#reliability svg")).to_be_visible()
    expect_no_spill(page)


def test_a_link_keeps_its_game_after_another_run_or_says_that_it_cannot(page, gateway):
    gateway.send(update(), update(game_id="other", home_team="MIA"))
    page.goto("/")
    page.locator(".card", has_text="MIA").click()
    expect(page.locator("#scoreboard")).to_contain_text("Heat")
    copied = page.url
    gateway.send(update(run="later", game_id="other", home_team="DEN"))
    expect(page.get_by_label("Run")).to_be_visible()
    for link in (copied, "/?run=demo#game=other"):
        page.goto("about:blank")
        page.goto(link)
        expect(page.locator("#scoreboard")).to_contain_text("Heat")
    for link in ("/#game=missing", "/#game=g&run=later", "/#game=g&run=gone"):
        page.goto(link)
        expect(page.get_by_text("This game cannot be opened")).to_be_visible()
        expect(page.locator("#scoreboard")).to_be_hidden()


def test_a_postponed_game_has_no_chances_and_an_absent_gateway_is_no_empty_curve(page, gateway):
    off = update(game_id="off", home_team="MIA", kind="status", status="postponed", elapsed=0.0)
    gateway.send(update(), off, update(game_id="later", home_team="DEN", status="scheduled"))
    page.goto("/#game=off&run=demo")
    expect(page.locator("#no-curve")).to_have_text("This game has been postponed.")
    for part in (page.locator("#game"), page.locator(".card", has_text="MIA")):
        expect(part).not_to_contain_text("%", use_inner_text=True)

    gateway.stop()
    page.locator(".card", has_text="DEN").click()
    expect(page.locator("#no-curve")).to_contain_text("The plays cannot be loaded")
    expect(page.locator("#curve")).to_be_hidden()


BOXES = "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"


def overlap(one, other):
    return all(one[a] < other[b] and other[a] < one[b] for a, b in (("left", "right"), ("top", "bottom")))


def test_on_a_phone_every_tap_counts_and_nothing_is_covered_or_cut(phone, gateway):
    *plays, last = whole_game()
    plays = [replace(play, text=f"{play.text}, {'and so on ' * 15}{play.seq}") for play in plays]
    triple_overtime = replace(last, period=7, elapsed=3780.0)
    gateway.send(*plays, triple_overtime, *(update(game_id=f"live-{n}") for n in range(5)))
    gateway.holds(last.seq)
    phone.goto("/#game=g&run=demo")
    expect(phone.locator(".card")).to_have_count(6)
    expect(phone.locator('.card[aria-current="true"]')).to_be_in_viewport(ratio=0.95)
    expect(phone.locator(".flag")).to_have_count(5)
    labels = phone.locator("#curve :is(.flag circle, .side, .period, .cursor circle)").evaluate_all(BOXES)
    assert not any(overlap(*pair) for pair in combinations(labels, 2))

    biggest = [play["text"] for play in gateway.get("/api/games/g")["biggest_plays"]]
    words = phone.locator("#play .words")
    phone.locator("#biggest button").first.tap()
    expect(words).to_have_text(biggest[0])
    assert words.evaluate("(words) => words.scrollHeight <= words.clientHeight")
    for place in (1, 4):
        flag = phone.locator(".flag circle").nth(place).bounding_box()
        phone.touchscreen.tap(flag["x"] - 3, flag["y"] + flag["height"] / 2)  # A finger misses by a little.
        expect(words).to_have_text(biggest[place])


def test_the_last_minutes_can_fill_the_picture(page, gateway):
    updates = whole_game()
    gateway.send(*updates)
    page.goto("/")
    expect_points(page, len(updates))
    page.get_by_role("radio", name="2 min", exact=True).check()
    late = [each for each in updates if each.elapsed >= updates[-1].elapsed - 120]
    expect_points(page, len(late) + 1)
    expect(page.locator("#curve")).to_contain_text("OT 1:00")
    trace, frame = (page.locator(part).first.bounding_box() for part in ("#curve .trace", "#curve"))
    assert trace["width"] > 0.9 * frame["width"]


def test_the_reliability_diagram_follows_the_window(page, gateway):
    gateway.send(update(), *(evaluation(game_id=f"g{n}") for n in range(25)))
    page.goto("/")
    expect(page.locator("#reliability h2")).to_have_text("Calibration in 25 games")
    page.get_by_label("Games scored").select_option("last_20")
    expect(page.locator("#reliability h2")).to_have_text("Calibration in 20 games")
    expect(page.locator("#reliability li")).to_have_text(["hoopcast", "perfect"])


def test_a_highlight_is_shown_until_it_is_withdrawn(page, gateway):
    told = highlight(text="<b>BOS</b> have come back.")
    gateway.send(update(), told)
    page.goto("/")
    expect(page.locator("#told")).to_contain_text(told.text)
    gateway.send(update(2), replace(told, seq=2, withdrawn=True))
    expect(page.locator("#highlights")).to_be_hidden()


def test_other_forecasts_are_lines_with_a_legend(page, gateway):
    gateway.send(*(update(seq, provider="espn", feed_p_home=0.4) for seq in (1, 2)))
    page.goto("/")
    expect(page.locator("#sources li")).to_have_text(["hoopcast", "espn"])
    gateway.send(update(3, provider="espn", feed_p_home=0.5))
    expect_points(page, 3, "#curve .other")
    price = b'{"game_id": "g", "run": "demo", "source": "market", "p_home": 0.3}'
    gateway.writer.send(OUTSIDE_FORECASTS, b"g", price)
    gateway.writer.flush()
    expect(page.locator("#sources li")).to_have_text(["hoopcast", "espn", "market"])
    expect(page.locator("#curve .other")).to_have_count(2)


COLOURS_OF = """async (games) => {
    const { setTeamColours } = await import("./page/teams.js");
    const sample = document.querySelector("#game");
    const colour = (name) => {
        sample.style.color = `var(${name})`;
        return getComputedStyle(sample).color.match(/\\d+/g).map(Number);
    };
    return games.map(([home_team, away_team]) => {
        setTeamColours(sample, { home_team, away_team });
        return ["--panel", "--home", "--away"].map(colour);
    });
}"""


def contrast(*colours):
    """As WCAG 2 defines it."""

    def luminance(colour):
        linear = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (c / 255 for c in colour)
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("league", LEAGUES.values(), ids=LEAGUES)
def test_any_two_teams_have_different_legible_colours_in_light_and_dark(page, gateway, league):
    gateway.restart(league=league)
    page.goto("/")
    expect(page.locator("#league")).to_have_text(league.title)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for panel, home, away in page.evaluate(
            COLOURS_OF, [*map(list, permutations([*sorted(league.teams.codes), "NEW"], 2))]
        ):
            assert (sum(panel) > 400) == (scheme == "light")
            assert home != away
            assert min(contrast(panel, home), contrast(panel, away)) >= 4.5


def test_the_api_reference_shows_every_endpoint_and_its_errors_and_can_call_it(page, gateway):
    page.goto("/docs")
    expect(page.locator(".opblock-summary-path")).to_have_text(list(gateway.get("/openapi.json")["paths"]))
    page.get_by_role("button", name="/api/scores").first.click()
    expect(page.get_by_text("There is no such run, game or season")).to_be_visible()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"rolling": []')
    assert (
        "default-src 'none'; script-src 'self';" in gateway.open("/docs").headers["Content-Security-Policy"]
    )
