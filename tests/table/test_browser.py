"""The real page, served by `euchre serve`, in headless Chromium."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from euchre_env.records import read_games, replay

from helpers import euchre

NAMES = "chromium", "chromium-browser", "google-chrome"
CHROMIUM = os.environ.get("EUCHRE_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("EUCHRE_REQUIRE_BROWSER"),
    reason="Chromium is not installed, so the web table's page is not tested",
)
MY_TURN = "#play[aria-busy=false] :is(.choice, #next-hand)"
MATCH_OVER = "#status:has-text('The match goes to')"


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "euchre_env", "serve", "--port", "0", "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def page(browser, address):
    """At a phone's width. Any script error or outside request fails the test."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 640}), []
    page.set_default_timeout(120_000)  # only to end a hang: a first run compiles the engine
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: address in sent.url or faults.append(sent.url))
    page.add_init_script("localStorage.setItem('pace', 0)")
    page.goto(address)
    yield page
    page.close()
    assert faults == []


def deal(page, preset):
    page.select_option("#preset", preset)
    page.click("#deal")
    page.wait_for_selector(MY_TURN)


def test_a_whole_match_by_keyboard(page, tmp_path):
    deal(page, "standard")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("h")
    page.wait_for_selector("#hint-cards")
    expect(page.locator(".choice").nth(1)).to_be_focused()
    assert page.locator("#hint-moves tr").count() == 1 + page.locator(".choice").count()

    before = page.inner_text("#felt")
    page.reload()
    page.wait_for_selector(MY_TURN)
    assert page.inner_text("#felt") == before

    while not page.locator(MATCH_OVER).count():
        page.keyboard.press("Enter")
        page.wait_for_selector(f"{MY_TURN}, {MATCH_OVER}", state="attached")
    with page.expect_download() as download:
        page.click("[data-kind=egn]")
    download.value.save_as(tmp_path / "match.egn")
    score = replay(read_games(tmp_path / "match.egn")[0]).score
    assert max(score) >= 10
    assert page.locator(".tile:not(.contract) .big").all_inner_texts() == list(map(str, score))

    page.keyboard.press("b")
    page.wait_for_selector("#step-on")
    expect(page.locator(".hand .card:not(.back)")).to_have_count(20)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#status")).to_contain_text("move 1 of")


def test_a_double_click_makes_one_move(page):
    deal(page, "four_player")
    moves = []
    page.on("request", lambda sent: sent.url.endswith("/move") and moves.append(sent))
    page.locator(".choice").last.dblclick(delay=60)
    page.wait_for_selector(MY_TURN)
    assert len(moves) == 1


@pytest.mark.parametrize("preset", ["two_player", "cutthroat", "six_player"])
def test_every_table_fits_a_phone(page, preset):
    deal(page, preset)
    edges = (
        "cards => cards.map(card => card.getBoundingClientRect()).flatMap(r => [r.left, r.right])"
    )
    sides = page.locator(".card").evaluate_all(edges)
    assert min(sides) >= 0 and max(sides) <= 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_agents_play_on_their_own_under_house_rules(page):
    page.select_option("#preset", "three_player")
    page.select_option("#seat-0", "heuristic")
    page.click("summary")
    page.fill("[name=target]", "1")
    page.click("#deal")
    page.wait_for_selector(MATCH_OVER)
    expect(page.locator("#notes")).to_contain_text("playing three_player:target=1")


def test_a_port_in_use_is_a_clear_error(address):
    done = euchre("serve", "--port", address.rstrip("/").rpartition(":")[2])
    assert done.returncode == 1 and "Give another --port" in done.stderr
