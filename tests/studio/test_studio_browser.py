"""The page in real Chromium. Set STUDIO_SCREENSHOTS to a folder to keep a picture of each state."""

import io
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect, sync_playwright

import sightword
from sightword import boxes

PATIENCE = 300_000  # ms; only a hang reaches it
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
SMALL_PHONE = {"width": 320, "height": 568}
expect.set_options(timeout=PATIENCE)


def photo(rgb, name="photo.jpg", sideways=False):
    """A file to choose. A phone stores a sideways photo turned, with a tag that says so."""
    image, exif, stream = Image.fromarray(rgb), Image.Exif(), io.BytesIO()
    if sideways:
        image, exif[ExifTags.Base.Orientation] = image.transpose(Image.Transpose.ROTATE_90), 6
    image.save(stream, "JPEG", quality=95, exif=exif)
    return {"name": name, "mimeType": "image/jpeg", "buffer": stream.getvalue()}


@pytest.fixture(scope="module")
def filmed(compose):
    return compose(["book", "sardines"], 21)


@pytest.fixture(scope="module")
def browser(chromium, filmed, tmp_path_factory):
    film = tmp_path_factory.mktemp("camera") / "film.mjpeg"
    film.write_bytes(photo(filmed.image)["buffer"] * 2)
    flags = ["--disable-gpu", "--disable-quic", "--use-fake-device-for-media-stream"]
    flags += ["--use-fake-ui-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags, timeout=PATIENCE)


@pytest.fixture
def visit(browser, server):
    """Opens the studio. A script error, or a request to anywhere else, fails the test."""
    faults, pages = [], []

    def check(request):
        if not request.url.startswith((f"http://127.0.0.1:{server.port}/", "blob:", "data:")):
            faults.append(request.url)

    def visit(address, **options):
        page = browser.new_context(**{"viewport": DESKTOP, **options}).new_page()
        pages.append(page)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check)
        page.goto(address)
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert not faults


def look(page, state):
    """Check that a state fits the narrowest screen, and picture it at each size if asked to."""
    folder, own = os.environ.get("STUDIO_SCREENSHOTS"), page.viewport_size
    for size in (DESKTOP, PHONE, SMALL_PHONE) if folder else (SMALL_PHONE,):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        if folder:
            page.screenshot(path=Path(folder, f"{size['width']}-{state}.png"))
    page.set_viewport_size(own)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def correct(page, deed, name):
    """Press a button in the first row of that name."""
    page.get_by_role("button", name=re.compile(rf"^{deed}: box \d+, {name}$")).first.click()


def rows(page):
    return page.locator("#findings strong")


def known(page):
    return page.locator("#objects strong")


def taught(page):
    photos = page.evaluate("fetch('/api/photos').then((reply) => reply.json())")
    return {box["name"]: box["xyxy"] for photo in photos for box in photo["boxes"]}


def touch(page, *fingers):
    """Each finger goes along its (x, y) points."""
    screen = page.context.new_cdp_session(page)
    for step, places in enumerate(zip(*fingers, strict=True)):
        points = [{"id": i, "x": x, "y": y} for i, (x, y) in enumerate(places)]
        event = {"type": "touchMove" if step else "touchStart", "touchPoints": points}
        screen.send("Input.dispatchTouchEvent", event)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def choose(page, file):
    page.set_input_files("#files", file)
    expect(page.locator("#photo")).to_have_attribute("alt", file["name"])


def on_screen(page, scene, number=0):
    """Where one of a scene's objects is on the screen."""
    shown = page.locator("#frame").bounding_box()
    zoom = shown["width"] / scene.image.shape[1]
    assert shown["height"] == pytest.approx(zoom * scene.image.shape[0], abs=2)
    return (scene.xyxy[number] * zoom + [shown["x"], shown["y"]] * 2).tolist()


def pair_iou(locator, xyxy):
    x, y, width, height = (locator.bounding_box()[key] for key in ("x", "y", "width", "height"))
    return boxes.iou(np.array([[x, y, x + width, y + height]]), np.array([xyxy]))[0, 0]


def drag(page, xyxy):
    page.mouse.move(*xyxy[:2])
    page.mouse.down()
    page.mouse.move(*xyxy[2:], steps=3)
    page.mouse.up()


def test_teach_correct_and_survive_a_kill(server, visit, compose):
    page = visit(server.start().address)
    expect(page.locator("#model-name")).to_have_text("my.sightword")
    look(page, "empty")
    page.set_input_files("#files", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    expect(page.locator(".notice.error")).to_contain_text("Cannot open a.jpg: not an image")
    press(page, "Dismiss")
    press(page, "Sample")
    expect(page.locator("#photo")).to_have_attribute("alt", "sample-1.jpg")

    # Boxes outlast the next drag, Escape, another photo and a refusal.
    lesson, exam = (compose(["book", "sardines"], seed, size=(300, 400)) for seed in (31, 32))
    choose(page, photo(lesson.image, "lesson.jpg", sideways=True))
    name, field = "<b>book</b>", page.get_by_label("Name of the object")
    drag(page, on_screen(page, lesson))
    page.keyboard.type(name)
    fitted = page.locator("#frame").bounding_box()
    page.mouse.move(*boxes.centres(np.array(on_screen(page, lesson, 1))))
    page.mouse.wheel(0, -120)
    expect(page.locator("#zoom-fit")).to_be_enabled()
    assert page.locator("#frame").bounding_box()["width"] > 1.2 * fitted["width"]
    drag(page, on_screen(page, lesson, 1))
    expect(field).to_have_value("")
    field.fill("tin\a")
    page.keyboard.press("Escape")
    press(page, "sample-1.jpg")
    press(page, "lesson.jpg")
    press(page, "Learn 2 boxes")
    expect(page.locator(".notice.error")).to_contain_text("failed: a name is")
    look(page, "refused")
    press(page, "Dismiss")
    page.mouse.click(*boxes.centres(np.array(on_screen(page, lesson, 1))))
    page.keyboard.press("Enter")
    page.keyboard.type("tin")
    look(page, "naming")
    page.keyboard.press("Enter")
    expect(known(page)).to_have_text([name, "tin"])
    assert np.array([*taught(page).values()]) == pytest.approx(lesson.xyxy, abs=2)

    # A reload brings the photo back, to be corrected; a download waits for that to be learned.
    page.reload()
    expect(rows(page)).to_have_text([name, "tin"])
    press(page, "Select box 2, tin")
    page.keyboard.press("Shift+ArrowLeft")
    field.fill("sardines")
    look(page, "correcting")
    page.keyboard.press("Enter")
    with page.expect_download() as download:
        press(page, "Model")
    assert sightword.Detector.load(download.value.path()).names == [name, "sardines"]
    assert 2 < lesson.xyxy[1, 2] - taught(page)["sardines"][2] < 7

    choose(page, photo(exam.image, "exam.jpg", sideways=True))
    expect(page.locator(".box.offer")).to_have_count(2)
    look(page, "offers")
    press(page, "Accept all")
    expect(page.locator(".box.draft")).to_have_count(2)
    for _ in range(2):
        page.locator("#findings .pick").first.click()
        page.keyboard.press("Delete")
    expect(page.locator(".box.draft")).to_have_count(0)

    press(page, "Try")
    page.get_by_label("Masks").check()
    for shape in ("mask", "outline", "centre"):
        expect(page.locator(f"#shapes .{shape}")).to_have_count(2)
    page.locator("#findings li", has_text=name).hover()
    expect(page.locator(".caption.lit")).to_contain_text(name)
    assert pair_iou(page.locator(".box.lit"), on_screen(page, exam)) > 0.7
    assert page.locator("b").count() == 0
    look(page, "found")
    page.get_by_label("Masks").uncheck()
    expect(page.locator("#shapes .mask")).to_have_count(0)
    # The pixels under the box are upright too.
    shown = Image.open(io.BytesIO(page.locator("#frame").screenshot())).convert("RGB")
    small = [np.ravel(image.resize((15, 20))) for image in (shown, Image.fromarray(exam.image))]
    assert np.corrcoef(*small)[0, 1] > 0.7
    press(page, "Why?")
    expect(page.locator("#verdicts > li").first).to_contain_text("Many small details match")
    look(page, "why")
    press(page, "Close")

    # A change that is asked for while the studio is away is made when it is back.
    server.kill()
    press(page, f"Rename {name}")
    page.keyboard.type("novel")
    page.keyboard.press("Enter")
    expect(page.locator("#offline")).to_be_visible()
    look(page, "offline")
    server.start()
    expect(known(page)).to_have_text(["novel", "sardines"])
    expect(page.locator("#captions")).to_contain_text("novel")

    # Neither a double click, nor Enter twice, nor a lost reply does anything twice.
    page.get_by_role("button", name="Remove novel").click()
    expect(known(page)).to_have_text(["sardines"])
    expect(page.locator("#progress")).to_be_hidden()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Remove sardines").dispatch_event("click", {"detail": 2})
    page.route("**/api/undo", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Undo")
    expect(page.locator(".notice.news")).to_contain_text("Undone: Remove novel")
    expect(known(page)).to_have_text(["novel", "sardines"])
    expect(page.locator("#undo")).to_be_focused()
    press(page, "Redo")
    expect(known(page)).to_have_text(["sardines"])

    press(page, "View 1 of sardines")
    press(page, "Delete box")
    expect(page.locator("#steps")).to_be_visible()
    page.goto(f"{server.address}docs")
    expect(page.get_by_role("heading", name="POST /api/detect")).to_be_visible()
    look(page, "docs")


def test_webcam_touch_keyboard_and_token_on_a_phone(server, visit, book_model, filmed):
    shutil.copy(book_model, server.model)
    address, _, token = server.start("--token", "a-long-enough-token").address.partition("#token=")
    page = visit(address, viewport=PHONE, has_touch=True, color_scheme="dark")

    def give(token):
        page.get_by_label("Token", exact=True).fill(token)
        page.keyboard.press("Enter")

    give("not-the-token")
    expect(page.locator("#token-note")).to_contain_text("not the token")
    look(page, "token")
    page.route("**/api/**", lambda route: route.abort())
    give(f"{token} ")
    expect(page.locator("#token-note")).to_contain_text("not answering")
    page.unroute("**/api/**")
    expect(known(page)).to_have_text(["book"])
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="API").click()
    opened.value.get_by_role("link", name="Back to the studio").click()
    expect(known(opened.value)).to_have_text(["book"])
    opened.value.close()

    press(page, "Webcam")
    expect(page.locator("#rate")).to_contain_text("frames/s")
    page.evaluate("localStorage.clear()")  # the search must go on once it has the token again
    give(token)
    press(page, "Place a line")
    expect(page.locator("#counts td")).to_have_text(["1", "0", "0"])
    look(page, "live")
    press(page, "Freeze")
    correct(page, "Redraw", "book")
    selection = page.locator("#selection")
    assert pair_iou(selection, on_screen(page, filmed)) > 0.7
    before = selection.bounding_box()
    page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.press("ArrowLeft" if filmed.xyxy[0, 0] > 20 else "ArrowRight")
    after = selection.bounding_box()
    assert after["width"] < before["width"] and after["x"] != before["x"]
    page.get_by_label("Name of the object").tap()
    page.keyboard.type("Book")
    expect(page.locator("#hint")).to_contain_text("learned as “book”")

    page.evaluate("scrollTo(0, 0)")
    x, y = boxes.centres(np.array(on_screen(page, filmed, 1))).tolist()
    touch(page, [(x - 20, y), (x - 22, y), (x - 25, y)], [(x + 20, y), (x + 22, y), (x + 25, y)])
    expect(page.locator("#zoom-fit")).to_be_enabled()
    expect(page.locator(".box.draft")).to_have_count(1)
    press(page, "Fit")
    x0, y0, x1, y1 = on_screen(page, filmed, 1)
    touch(page, [(x0, y0), (x, y), (x1, y1)])
    page.get_by_label("Name of the object").fill("sardines")
    assert pair_iou(selection, on_screen(page, filmed, 1)) > 0.9
    press(page, "Learn 2 boxes")
    look(page, "learning")
    expect(known(page)).to_have_text(["book", "sardines"])
    expect(page.locator("#objects li").first).to_contain_text("2 views")
    expect(page.get_by_role("button", name="Edit the taught box")).to_have_count(2)
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)

    impostor, (x, y) = filmed.image.copy(), boxes.centres(filmed.xyxy[0]).astype(int)
    impostor[y - 12 : y + 12, x - 12 : x + 12] = (40, 200, 80)
    choose(page, photo(impostor, "impostor.jpg"))
    correct(page, "False alarm", "book")
    expect(page.locator("#undo")).to_have_attribute("title", "Undo: Mark a false book")
    expect(rows(page)).to_have_text(["sardines"])
    press(page, "Teach")
    expect(rows(page)).to_have_text(["not book", "sardines"])
    look(page, "false-alarm")


def test_collect_views_from_a_clip_and_count_in_it(server, visit, turning):
    page = visit(server.start().address)
    page.set_input_files("#clip-file", {"name": "a.mp4", "mimeType": "video/mp4", "buffer": b"no"})
    expect(page.locator(".notice.error")).to_contain_text("cannot play a.mp4")
    press(page, "Dismiss")
    page.set_input_files("#clip-file", turning.path)
    expect(page.locator("#video")).to_be_visible()
    drag(page, on_screen(page, turning))
    page.keyboard.type("book\n")
    expect(page.locator("#collection-state")).to_contain_text("The clip has ended")
    collected = page.locator("#collected li").count()
    assert collected >= 3
    press(page, "Keep view 2")
    look(page, "collected")
    press(page, f"Learn {collected - 1} views")
    expect(page.locator("#objects li")).to_contain_text(f"{collected - 1} views")
    expect(page.locator("#strip img")).to_have_count(collected - 1)

    press(page, "Try it")
    x, y, width, height = page.locator("#frame").bounding_box().values()
    drag(page, [x + width / 2, y + 5, x + width / 2, y + height - 5])
    press(page, "Play")
    expect(page.locator("#counts td")).to_have_text(["1", "1", "0"])
    look(page, "counted")


def test_captions_stay_apart_and_inside_and_paper_offers_no_false_alarm(server, visit, filmed):
    shutil.copy(Path(__file__).parents[1] / "fixtures/paper.sightword", server.model)
    page = visit(server.start().address, viewport=SMALL_PHONE)
    expect(known(page)).to_have_count(2)
    choose(page, photo(filmed.image))
    page.get_by_label("Sensitivity").fill("95")
    expect(page.get_by_role("button", name="Confirm").first).to_be_visible()
    expect(page.get_by_role("button", name="False alarm")).to_have_count(0)

    press(page, "Teach")
    x, y, width, height = page.locator("#stage").bounding_box().values()
    for step in range(5):
        drag(page, [x + width - 50 - 9 * step, y + 40 + 9 * step, x + width + 9, y - 9])
        page.get_by_label("Name of the object").fill("a long name for a small box")
    corners = "(all) => all.map((e) => e.getBoundingClientRect().toJSON())"
    rects = page.locator(".caption").evaluate_all(corners)
    xyxy = np.array([[rect[side] for side in ("left", "top", "right", "bottom")] for rect in rects])
    assert len(xyxy) >= 5 and not np.triu(boxes.intersections(xyxy, xyxy), 1).any()
    assert (xyxy[:, :2] >= (x, y)).all() and (xyxy[:, 2:] <= (x + width, y + height)).all()
