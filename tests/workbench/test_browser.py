"""The page in real Chromium, as a linguist would use it."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import verbarm

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 120_000  # ms. The first movie on a machine waits for the renderer to compile.
ZUNA = {"away": "džúk", "toward": "ねむ", "left": "שול", "right": "мирá"}
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="No Chromium is on PATH. Try `apt install chromium`.")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda asked: "//127.0.0.1:" in asked.url or problems.append(asked.url))
    yield page
    page.close()
    assert not problems


def plays(video):
    expect(video).not_to_have_js_property("currentTime", 0)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def visit(page, window):
    page.get_by_role("navigation").get_by_text(window).click()


def test_from_an_empty_folder_to_a_command_obeyed_in_an_invented_language(page, serve, tmp_path):
    folder = tmp_path / "zuna"
    folder.mkdir()
    page.goto(serve(folder)[1])
    page.get_by_label("Clips").fill("14")
    page.locator("[name=schema]").select_option("slide")
    page.locator("[name=object]").select_option("box")
    press(page, "Generate")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.locator(".card")).to_have_count(14)
    scenarios = verbarm.ScenarioSet(folder)
    assert {each.goal["schema"] for each in scenarios} == {"slide"}
    total = sum(each.succeeded for each in scenarios)

    visit(page, "Label")
    page.get_by_label("Language", exact=True).fill("Zuna")
    page.get_by_label("Speaker").fill("Ana")
    with page.expect_response("**/state?*") as first:
        press(page, "Start labelling")
    plays(page.locator("video"))
    assert "slide" not in page.locator("main").inner_text()
    with page.expect_request("**/*view=above*"):
        page.keyboard.press("Shift+ArrowUp")

    def key(name):
        with page.expect_response("**/state?*") as reply:
            page.keyboard.press(name)
        state = reply.value.json()
        expect(page.locator(".progress")).to_contain_text(f"{state['done']} / {total}")
        return state["clip"]

    key("Shift+Enter")
    clip, used = key("Control+z"), set()
    assert clip == first.value.json()["clip"]
    while clip is not None:
        word = ZUNA[scenarios[clip].features["dir"]]
        page.keyboard.insert_text(word[0] if word in used else word)
        if word in used:
            page.keyboard.press("ArrowDown")
        used.add(word)
        clip = key("Enter")
    expected = {each.id: [ZUNA[each.features["dir"]]] for each in scenarios if each.succeeded}
    assert scenarios.labels.of("zuna") == expected

    visit(page, "Train")
    press(page, "Train")
    page.get_by_role("link", name="See the senses").click()
    expect(page.locator(".bar.peak").first).to_be_visible()
    expect(page.locator("img.tree")).not_to_have_js_property("naturalWidth", 0)

    visit(page, "Recognize")
    page.locator(".matrix button").first.click()
    page.locator(".card").first.click()
    plays(page.locator("dialog video"))
    page.keyboard.press("Escape")

    visit(page, "Obey")
    page.get_by_label("Command").fill(ZUNA["toward"])
    page.get_by_label("Object").select_option("box")
    with page.expect_response("**/api/obey") as reply:
        press(page, "Obey")
    episode = reply.value.json()["episode"]
    assert (episode["failure"], episode["features"]["dir"]) == (None, "toward")
    plays(page.locator("video.double"))
    expect(page.locator("video.double")).to_have_js_property("videoWidth", 1280)  # The arm, and its net.
    page.get_by_label("The right word").fill("tirak")
    press(page, "Teach")
    expect(page.locator(".chips")).to_contain_text("tirak")
    press(page, "Undo")
    expect(page.locator(".chips")).not_to_contain_text("tirak")


def test_a_study_resumes_on_a_phone_and_markup_stays_text(page, serve, bench):
    url = serve(bench.folder)[1]
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{url}#studies")
    page.get_by_label("Study's name").fill("pilot")
    page.get_by_label("Language", exact=True).fill("zuna")
    page.get_by_label("Clips", exact=True).fill("2")
    page.get_by_label("Warm-ups").fill("0")
    page.get_by_label("Instructions").fill(f"Mira {MARKUP}")
    press(page, "Create the study")
    page.get_by_label("Another speaker").fill(MARKUP)
    press(page, "Add")
    link = url.rstrip("/") + page.get_by_role("link", name="Open").get_attribute("href")

    for done, said in enumerate([MARKUP, "=1+1"]):
        page.goto(link)
        expect(page.locator(".welcome")).to_contain_text(f"Mira {MARKUP}")
        press(page, "Start")
        expect(page.locator(".progress")).to_contain_text(f"{done} / 2")
        page.keyboard.insert_text(said)
        page.keyboard.press("Enter")
        expect(page.locator(".progress")).to_contain_text(f"{done + 1} / 2")
        expect(page.locator(".offers button")).to_have_count(0)

    page.goto(f"{url}#data")
    page.get_by_label(f"Label for {MARKUP}").fill("<script>")
    page.keyboard.press("Enter")
    expect(page.get_by_label(f"Label for {MARKUP}")).to_have_class(re.compile("saved"))
    with page.expect_download() as download:
        press(page, "Download CSV")
    before = bench.labels.responses()
    page.get_by_label("Table").set_input_files(download.value.path())
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text(
        f"Stored {sum(bool(each.label) for each in before)} labels"
    )
    assert bench.labels.responses() == before
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    visit(page, "Generate")
    page.locator("select[name=label]").select_option("<script>")
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator(".card .word")).to_have_text("<script>")

    bench.labels.add("zuna", "bo", "person", {f"sc{n:06}": "<script>" for n in range(6)})
    visit(page, "Compare")
    expect(page.locator(".matrix tbody th")).to_have_text("<script>")
    page.locator(".matrix button").first.click()
    expect(page.locator(".card .word").first).to_have_text("<script>")
