"""The page in real Chromium. Set STUDIO_SCREENSHOTS to a folder to keep a picture of each state."""

import io
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect, sync_playwright

import sightword
from sightword import boxes

PATIENCE = 300_000  # ms; only a hang reaches it
DESKTOP, PHONE = {"width": 1280, "height": 860}, {"width": 390, "height": 800}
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
        page = browser.new_page(**{"viewport": DESKTOP, **options})
        pages.append(page)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check)
        page.goto(address)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def look(page, state):
    """Check that a state fits the screen's width, and picture it at both widths if asked to."""
    folder, own = os.environ.get("STUDIO_SCREENSHOTS"), page.viewport_size
    for size in (DESKTOP, PHONE) if folder else (own,):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        if folder:
            page.screenshot(path=Path(folder, f"{size['width']}-{state}.png"))
    page.set_viewport_size(own)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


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


def test_teach_by_dragging_detect_and_survive_a_kill(server, visit, compose):
    page = visit(server.start().address)
    expect(page.locator("#model-name")).to_have_text("my.sightword")
    look(page, "empty")
    page.set_input_files("#files", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    expect(page.locator(".notice.error")).to_contain_text("Cannot open a.jpg: not an image")
    look(page, "bad-file")
    press(page, "Dismiss")

    press(page, "Sample")
    expect(page.locator("#photo")).to_have_attribute("alt", "sample-1.jpg")

    lesson, exam = (compose(["book", "sardines"], seed, size=(300, 400)) for seed in (31, 32))
    choose(page, photo(lesson.image, "lesson.jpg", sideways=True))
    drag(page, on_screen(page, lesson))
    name = "<b>book</b>"
    page.keyboard.type(name)
    look(page, "naming")
    page.keyboard.press("Enter")
    expect(page.locator("#objects strong")).to_have_text([name])
    look(page, "taught")
    (taught,) = page.evaluate("fetch('/api/photos').then((reply) => reply.json())")
    assert taught["boxes"][0]["xyxy"] == pytest.approx(lesson.xyxy[0], abs=2)

    press(page, "Try")
    choose(page, photo(exam.image, "exam.jpg", sideways=True))
    best = page.locator(".box").first
    expect(best).to_contain_text(name)
    assert pair_iou(best, on_screen(page, exam)) > 0.7
    assert page.locator("b").count() == 0
    # The pixels under the box are upright too.
    shown = Image.open(io.BytesIO(page.locator("#frame").screenshot())).convert("RGB")
    small = [np.ravel(image.resize((15, 20))) for image in (shown, Image.fromarray(exam.image))]
    assert np.corrcoef(*small)[0, 1] > 0.7
    look(page, "found")
    press(page, "Why?")
    expect(page.locator("#votes-picture")).to_be_visible()
    look(page, "why")
    press(page, "Close")

    server.kill()
    expect(page.locator("#offline")).to_be_visible()
    look(page, "offline")
    server.start()
    expect(page.locator("#offline")).to_be_hidden()
    page.reload()
    expect(page.locator("#objects strong")).to_have_text([name])
    choose(page, photo(exam.image))
    expect(best).to_contain_text(name)

    press(page, f"Rename {name}")
    page.keyboard.type("novel")
    look(page, "rename")
    page.keyboard.press("Enter")
    expect(best).to_contain_text("novel")
    with page.expect_download() as download:
        press(page, "Model")
    assert sightword.Detector.load(download.value.path()).names == ["novel"]
    press(page, "Remove novel")
    expect(page.locator("#steps")).to_be_visible()
    press(page, "Undo")
    expect(page.locator("#objects strong")).to_have_text(["novel"])
    page.goto(f"{server.address}docs")
    expect(page.get_by_role("heading", name="POST /api/detect")).to_be_visible()
    look(page, "docs")


def test_webcam_touch_keyboard_and_token_on_a_phone(server, visit, book_model, filmed):
    shutil.copy(book_model, server.model)
    address, _, token = server.start("--token", "a-long-enough-token").address.partition("#token=")
    page = visit(address, viewport=PHONE, has_touch=True, color_scheme="dark")
    page.get_by_label("Token", exact=True).fill(token)
    look(page, "token")
    page.keyboard.press("Enter")
    expect(page.locator("#objects strong")).to_have_text(["book"])

    press(page, "Webcam")
    expect(page.locator("#rate")).to_contain_text("frames/s")
    expect(page.locator("#findings")).to_contain_text("book")
    look(page, "live")
    press(page, "Freeze")
    page.get_by_role("button", name="Redraw book").first.click()
    draft = page.locator("#draft")
    assert pair_iou(draft, on_screen(page, filmed)) > 0.7
    before = draft.bounding_box()
    page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.press("ArrowLeft" if filmed.xyxy[0, 0] > 20 else "ArrowRight")
    after = draft.bounding_box()
    assert after["width"] < before["width"] and after["x"] != before["x"]
    page.keyboard.press("Escape")
    expect(draft).to_be_hidden()

    page.evaluate("scrollTo(0, 0)")
    x0, y0, x1, y1 = on_screen(page, filmed, 1)
    finger = page.context.new_cdp_session(page)
    path = [("Start", x0, y0), ("Move", (x0 + x1) / 2, (y0 + y1) / 2), ("Move", x1, y1)]
    for kind, x, y in path:
        touch = {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y}]}
        finger.send("Input.dispatchTouchEvent", touch)
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.get_by_label("Name of the object").fill("sardines")
    assert pair_iou(draft, on_screen(page, filmed, 1)) > 0.9
    press(page, "Learn")
    look(page, "learning")
    expect(page.locator("#objects strong")).to_have_text(["book", "sardines"])

    alarm = page.get_by_role("button", name="False alarm: sardines")
    expect(alarm.first).to_be_enabled()
    look(page, "corrections")
    alarm.first.click()
    expect(page.locator(".notice.error")).to_contain_text("shows what was taught")
    page.locator(".notice.error").get_by_role("button", name="Dismiss").click()
    page.get_by_role("button", name="Confirm book").first.click()
    expect(page.locator("#objects li").first).to_contain_text("2 views")

    impostor, (x, y) = filmed.image.copy(), boxes.centres(filmed.xyxy[0]).astype(int)
    impostor[y - 12 : y + 12, x - 12 : x + 12] = (40, 200, 80)
    choose(page, photo(impostor, "impostor.jpg"))
    alarm = page.get_by_role("button", name="False alarm: book")
    alarm.first.click()
    expect(page.locator("#undo")).to_have_attribute("title", "Undo: Mark a false book")
    expect(page.locator("#findings")).to_contain_text("sardines")
    expect(alarm).to_have_count(0)
    page.get_by_label("Sensitivity").fill("95")
    expect(page.locator("#floor")).to_have_text("score ≥ 0.05")
