"""The page that asks about a position, by touch alone."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
IDLE = "#play[aria-busy=false]"
DEAL = "JH AH TH AS 9D QH"


@pytest.fixture
def page(page):
    page.click("#to-advice")
    page.wait_for_selector(IDLE)
    return page


def touch(page, selector):
    """Firefox's driver cannot tap."""
    (page.tap if page.context.browser.browser_type.name == "chromium" else page.click)(selector)
    page.wait_for_selector(IDLE)


def answer(page, answers):
    """Return the question that follows."""
    for move in answers.split():
        touch(page, f".choice[data-move='{move}']")
    return page.inner_text("#status")


def change(page, **menus):
    touch(page, "#game-form")
    for name, value in menus.items():
        page.select_option(f"#{name}", value)
    touch(page, "#deal")
    page.wait_for_selector("#setup", state="hidden")


def offered(page):
    return set(page.locator(".choice:enabled").evaluate_all("all => all.map(e => e.dataset.move)"))


def test_each_move_is_asked_for_and_undo_takes_back_only_the_last(page):
    expect(page.locator("#game-form")).to_contain_text("a euchre pays 2")
    assert answer(page, f"second {DEAL}") == "First seat: pass, or order it up?"
    assert answer(page, "pass hearts") == "You: go alone, or play with partner?"
    assert answer(page, "partner 9S") == "What do you play?" and offered(page) == {"AS"}
    assert answer(page, "AS TS KS") == "What do you lead?"
    expect(page.locator(".contract")).to_contain_text("by You")
    page.wait_for_selector(".advised")
    expect(page.locator("#hint")).to_contain_text("You called hearts. Tricks are 1-0")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    assert answer(page, "JH") == "What did third seat play?"
    assert not offered(page) & {"9S", "AS", "TS", "KS", "AH", "QH"}
    for width, height in (844, 390), (360, 640):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator("[data-move='JS']")).to_be_in_viewport()
    before = page.url, page.inner_text("#felt")
    answer(page, "9H")
    page.reload()
    page.wait_for_selector(IDLE)
    touch(page, "#undo")
    assert (page.url, page.inner_text("#felt")) == before
    touch(page, "#new-hand")
    assert page.inner_text("#status").startswith("Where do you sit?")
    touch(page, "#undo")
    assert (page.url, page.inner_text("#felt")) == before


def test_a_dealer_is_asked_for_the_discard_before_any_lead(page):
    assert (
        answer(page, f"dealer {DEAL} pass pass pass hearts partner") == "Which card did you bury?"
    )
    assert offered(page) == {"JH", "AH", "TH", "AS", "9D"}
    assert answer(page, "9D") == "What did first seat lead?" and "9D" not in offered(page)


def test_a_link_goes_on_from_where_it_was(page, address):
    page.goto(f"{address}advise.html?rules=standard&seat=second&hand=JH+AH+TH+AS+9D&upcard=QH")
    page.wait_for_selector(".advised")
    touch(page, "#game-form")
    page.fill("#score-0", "8"), page.fill("#score-1", "6")
    touch(page, "#deal")
    expect(page.locator("#hint")).to_contain_text("You are second seat, at 8-6")
    advice = page.inner_text("#answer")
    assert advice.startswith("Order it up.")
    page.goto(page.url)
    expect(page.locator("#answer")).to_have_text(advice)
    answer(page, "hearts partner 9S")
    assert "hand=JH+AH+TH+AS+9D&" in page.url and "moves=pass+hearts+partner+9S" in page.url
    friend = page.context.new_page()
    friend.goto(page.url)
    friend.wait_for_selector(IDLE)
    touch(friend, "#undo")
    assert friend.inner_text("#status") == "What did first seat lead?"


def test_a_change_of_game_keeps_what_applies_and_piles_are_tapped_in(page):
    answer(page, f"first {DEAL} hearts partner")
    before = page.locator(".south .card").all_inner_texts()
    change(page, preset="two_player")
    assert answer(page, "AC KC QC JC").startswith("Which cards were dealt face up on their piles?")
    assert answer(page, "AD KD QD JD") == "What do you lead?"
    assert answer(page, "KC") == "Which card lay under K♣?"
    assert answer(page, "9S") == "What did the dealer play?" and "9S" not in offered(page)
    touch(page, "#undo"), touch(page, "#undo")
    change(page, preset="standard")
    assert page.locator(".south .card").all_inner_texts() == before
    assert page.inner_text("#status") == "What do you lead?"


def test_the_page_opens_on_the_game_that_the_player_chose(page, address):
    page.goto(address)
    page.select_option("#preset", "cutthroat")
    page.click("#to-advice")
    expect(page.locator("#game-form")).to_contain_text("3 players")
