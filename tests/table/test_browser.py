"""The table's page."""

import pytest
from playwright.sync_api import expect

from euchre_env.arena import run_league
from euchre_env.arena.league_report import write_league
from euchre_env.records import read_games, replay

from helpers import euchre

pytestmark = pytest.mark.slow
MY_TURN = "#play[aria-busy=false] :is(.choice, #next-hand)"
MATCH_OVER = "#status:has-text('The match goes to')"


def deal(page, preset):
    page.select_option("#preset", preset)
    page.click("#deal")
    page.wait_for_selector(MY_TURN)


def reach_a_choice(page):
    """A partner who goes alone can end a hand without us."""
    page.wait_for_selector(MY_TURN)
    while not page.locator(".choice").count():
        page.click("#next-hand")
        page.wait_for_selector(MY_TURN)


def test_a_whole_match_by_keyboard(page, tmp_path):
    page.select_option("#preset", "standard")
    page.click("summary")
    page.fill("[name=target]", "5")  # which no single hand reaches
    page.click("#deal")
    page.wait_for_selector(MY_TURN)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("h")
    page.wait_for_selector("#hint-cards")
    expect(page.locator(".choice").nth(1)).to_be_focused()
    assert page.locator("#hint-moves .endings").count() == page.locator(".choice").count()
    assert page.evaluate("(s => s.scrollHeight <= s.clientHeight)(document.all.status)")

    before = page.inner_text("#felt")
    page.reload()
    page.wait_for_selector(MY_TURN)
    assert page.inner_text("#felt") == before

    while not page.locator(MATCH_OVER).count():
        page.keyboard.press("Enter")
        page.wait_for_selector(f"{MY_TURN}, {MATCH_OVER}", state="attached")
    expect(page.locator(".banner")).to_contain_text("The match goes to")
    (banner,) = boxes(page, ".banner")
    assert banner["top"] >= max(card["bottom"] for card in boxes(page, ".played .card"))
    with page.expect_download() as download:
        page.click("[data-kind=egn]")
    download.value.save_as(tmp_path / "match.egn")
    score = replay(read_games(tmp_path / "match.egn")[0]).score
    assert max(score) >= 5
    assert page.locator(".tile:not(.contract) .big").all_inner_texts() == list(map(str, score))

    page.keyboard.press("b")
    page.wait_for_selector("#step-on")
    expect(page.locator(".hand .card:not(.back)")).to_have_count(20)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#status")).to_contain_text("move 1 of")
    last = int(page.inner_text("#status").split()[1])
    for key, hand in ("b", last - 1), ("l", last):
        page.keyboard.press(key)
        expect(page.locator("#status")).to_contain_text(f"Hand {hand} face up")
    page.keyboard.press("b")
    expect(page.locator("#status")).to_contain_text(f"Hand {last - 1} face up")
    page.keyboard.press("r")
    page.click("#review-match")
    page.wait_for_selector(f"#review-status:text-is('Hands 1 to {last}')")
    page.evaluate("location.hash = ''")  # as Back does
    expect(page.locator("#review")).to_be_hidden()


def test_a_double_click_makes_one_move(page, browser):
    deal(page, "four_player")
    reach_a_choice(page)
    moves = []
    page.on("request", lambda sent: sent.url.endswith("/move") and moves.append(sent))
    if browser.browser_type.name == "chromium":
        page.locator(".choice").last.dblclick(delay=60)
    else:  # Firefox's driver would send that as two single clicks
        for count in 1, 2:
            reach_a_choice(page)
            page.locator(".choice").first.dispatch_event("click", {"detail": count})
    page.wait_for_selector(MY_TURN)
    assert len(moves) == 1


@pytest.mark.parametrize("preset", ["two_player", "cutthroat", "six_player"])
def test_every_table_fits_a_phone_either_way_up_and_a_low_laptop(page, preset):
    deal(page, preset)
    page.locator(".contract .big").evaluate("e => e.textContent = '♦ diamonds'")  # the longest
    for width, height in (360, 640), (844, 390), (1366, 650):
        page.set_viewport_size({"width": width, "height": height})
        for box in boxes(page, "#play :is(.card, button):visible"):
            assert 0 <= box["left"] < box["right"] <= width and box["bottom"] <= height
        assert page_width(page) == width


def page_width(page):
    """With the scroll bar, which takes room in Firefox."""
    return page.evaluate(
        "(e => e.scrollWidth + innerWidth - e.clientWidth)(document.documentElement)"
    )


def boxes(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().toJSON())"
    )


def test_a_hand_with_hints_then_its_review(page):
    deal(page, "tiny")
    places = boxes(page, "#tools button")
    while not page.locator("#next-hand").count():
        with page.expect_response("**/hint") as hint:
            page.keyboard.press("h")
        expect(page.locator(".advised")).to_have_attribute("data-move", hint.value.json()["best"])
        page.evaluate("scrollTo(0, 0)")  # Playwright scrolls to what it clicks
        assert boxes(page, "#tools button") == places
        page.click(".advised")
        page.wait_for_selector(MY_TURN)
    expect(page.locator("[data-kind=jsonl]")).to_be_visible()
    expect(page.locator("[data-kind=egn]")).to_be_hidden()
    expect(page.locator("#why-no-egn")).to_contain_text("it has 2 seats")
    page.keyboard.press("r")
    page.frame_locator("#review-page").get_by_text("Your costliest mistakes").wait_for()
    page.keyboard.press("Escape")
    expect(page.locator("#review")).to_be_hidden()


def test_the_form_refuses_beside_the_field_and_remembers(page, address):
    page.select_option("#seat-1", "simple")
    page.click("summary")
    page.select_option("[name=deck]", label="32 cards")
    with page.expect_response("**/rules?*canadian_loner*"):
        page.select_option("[name=canadian_loner]", "true")
    page.select_option("[name=bidding]", "open")
    page.click("#deal")
    expect(page.locator("#bidding-problem")).to_contain_text("canadian loner")
    expect(page.locator("#game")).to_be_hidden()
    page.select_option("[name=canadian_loner]", "false")
    page.click("#deal")  # open bidding sticks the dealer by itself
    page.wait_for_selector(MY_TURN)
    expect(page.locator("#rules")).to_contain_text("bidding=open,deck=akqjt987")
    page.goto(address)
    expect(page.locator("#seat-1")).to_have_value("simple")
    expect(page.locator("[name=bidding]")).to_have_value("open")


def test_nothing_moves_while_paused_or_behind_the_form(page):
    def moves_in_a_minute():
        page.wait_for_selector("#play[aria-busy=false]", state="attached")
        page.clock.run_for(60_000)
        page.wait_for_selector("#play[aria-busy=false]", state="attached")
        return page.request.get(page.url.replace("#", "api/games/")).json()["step"]

    page.clock.install(time=0)
    page.clock.pause_at(10**6)
    page.select_option("#seat-0", "heuristic")
    page.click("#deal")
    page.click("#pause")
    page.reload()
    assert moves_in_a_minute() == 0
    second = page.context.new_page()
    second.goto(page.url)
    expect(second.locator("#pause")).to_have_text("Go on")
    second.close()
    page.click("#pause")
    page.click("#new-game")
    assert moves_in_a_minute() == 0
    page.click("#cancel")
    page.click("#pause"), page.click("#pause")
    assert moves_in_a_minute() > 0


def test_agents_play_on_their_own_under_house_rules(page):
    page.select_option("#preset", "three_player")
    page.select_option("#seat-0", "pretrained:version=3")  # which warns of rules that are new to it
    page.click("summary")
    page.fill("[name=target]", "1")
    page.click("#deal")
    page.wait_for_selector(MATCH_OVER)
    expect(page.locator("#notes")).to_contain_text("not trained for three_player:target=1")
    (note,) = boxes(page, "#messages")
    for box in boxes(page, "#controls button, header :is(button, select)"):
        assert box["top"] >= note["bottom"] or box["bottom"] <= note["top"]


def test_the_form_shows_only_what_is_paid_and_keeps_house_rules(page):
    page.click("summary")
    for name, typed, reason in (
        ("loner_euchred_points", "2", "never be paid"),
        ("target", "2,5", "not '2,5'"),
    ):
        page.fill(f"[name={name}]", typed)
        page.click("#deal")
        expect(page.locator(f"#{name}-problem")).to_contain_text(reason)
        page.fill(f"[name={name}]", "")
    page.fill("[name=target]", "7")
    page.select_option("#preset", "two_player")
    expect(page.locator("[name=target]")).to_have_value("7")
    expect(page.locator("[name=euchre_points]")).to_have_attribute("placeholder", "never paid")
    expect(page.locator("#lineup option[value=teammate]")).to_have_count(0)
    page.select_option("#preset", "standard")
    page.fill("[name=euchre_points]", "9")
    expect(page.locator("#lineup")).to_contain_text("search cannot play this game")
    page.click("#deal")
    page.wait_for_selector(MY_TURN)


def test_rules_that_are_edited_while_they_are_checked_start_no_game(page):
    page.click("summary")
    page.locator("[name=target]").evaluate(
        """target => {
          document.querySelector("#deal").click();
          target.value = "7";
          target.dispatchEvent(new Event("input", { bubbles: true }));
        }"""
    )
    expect(page.locator("#deal")).to_be_enabled()
    assert page.is_visible("#setup") and page.is_hidden("#game")


def test_a_move_waits_for_a_hint_that_is_loading(page):
    deal(page, "tiny")
    with page.expect_response("**/move") as reply:
        label = page.evaluate(
            """() => {
              for (const selector of ["#ask-hint", ".choice", "#ask-hint"])
                document.querySelector(selector).click();
              return document.querySelector("#ask-hint").textContent;
            }"""
        )
    assert reply.value.ok and label == "Thinking…"


def test_a_second_enter_makes_no_move_in_a_hand_just_dealt(page):
    deal(page, "tiny")
    while not page.locator("#next-hand").count():
        page.locator(".choice").first.click()
        page.wait_for_selector(MY_TURN)
    moves = []
    page.on("request", lambda sent: sent.url.endswith("/move") and moves.append(sent))
    # However slow the machine, the page is told that the presses came a tenth of a second apart.
    page.evaluate(
        "let now = 1e9; Object.defineProperty(KeyboardEvent.prototype, 'timeStamp', "
        "{get: () => (now += 100)})"
    )
    page.press("#next-hand", "Enter")
    page.wait_for_selector("#play[aria-busy=false] .choice:focus")
    page.keyboard.press("Enter")
    page.keyboard.press("h")
    page.wait_for_selector("#hint-cards")
    assert not moves


def test_the_notice_that_a_game_is_gone_is_on_the_screen(page, address):
    page.set_viewport_size({"width": 640, "height": 300})
    page.goto(f"{address}#gone")
    expect(page.locator("#setup-problem")).to_contain_text("no longer open")
    (notice,) = boxes(page, "#setup-problem")
    assert 0 <= notice["top"] < notice["bottom"] <= 300


def test_a_port_in_use_is_a_clear_error(address):
    done = euchre("serve", "--port", address.rstrip("/").rpartition(":")[2])
    assert done.returncode == 1 and "Give another --port" in done.stderr


def test_scrolling_a_leagues_table_on_a_phone_never_hides_a_sign(browser, tmp_path):
    write_league(run_league(["heuristic", "simple", "counter", "random"], deals=20), tmp_path)
    page = browser.new_page(viewport={"width": 360, "height": 640})
    page.set_content((tmp_path / "report.html").read_text(encoding="utf-8"))
    covered = page.evaluate(
        """() => [...Array(30).keys()].map(step => {
          const box = document.querySelectorAll("body > div")[1];
          const row = box.querySelector("tr + tr");
          box.scrollLeft = 10 * step;
          const edge = row.cells[0].getBoundingClientRect().right - 1;
          const cells = [...row.querySelectorAll("td")];
          return [box.scrollLeft, cells.some(cell => cell.getBoundingClientRect().left < edge)];
        })"""
    )
    assert covered[-1][0] > 100 and not any(is_covered for _, is_covered in covered)
