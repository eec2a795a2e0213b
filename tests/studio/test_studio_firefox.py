"""The page in real Firefox, which Playwright cannot drive. It needs selenium and geckodriver."""

import shutil

import numpy as np
import pytest
from PIL import Image

webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin  # noqa: E402
from selenium.webdriver.support.wait import WebDriverWait  # noqa: E402

PATIENCE = 300  # s; only a hang reaches it
ENTER, DELETE = webdriver.Keys.ENTER, webdriver.Keys.DELETE


class Page:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def wait(self, holds):
        WebDriverWait(self.driver, PATIENCE, 0.1).until(lambda _: holds())

    def texts(self, selector):
        shown = "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.driver.execute_script(f"return {shown}.map((e) => e.textContent)", selector)

    def expect(self, selector, *texts):
        self.wait(lambda: self.texts(selector) == list(texts))

    def press(self, selector):
        self.wait(lambda: self.texts(f"{selector}:not([aria-disabled=true])"))
        self.find(selector).click()

    def type(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def drag(self, xyxy, picture_width):
        frame = self.driver.execute_script("return frame.getBoundingClientRect()")
        zoom = frame["width"] / picture_width
        start, end = (np.reshape(xyxy, (2, 2)) * zoom + (frame["x"], frame["y"])).round().tolist()
        actions = webdriver.ActionChains(self.driver)
        mouse = actions.w3c_actions.pointer_action
        mouse.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        actions.perform()

    def taught(self):
        photos = self.driver.execute_script("return fetch('/api/photos').then((r) => r.json())")
        return np.array([box["xyxy"] for photo in photos for box in photo["boxes"]])


@pytest.fixture
def page(server):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (firefox and (geckodriver := shutil.which("geckodriver"))):
        pytest.skip("Firefox or geckodriver is not on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = firefox
    options.add_argument("-headless")
    for preference in ("media.navigator.streams.fake", "media.navigator.permission.disabled"):
        options.set_preference(preference, True)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        driver.set_window_size(1280, 900)
        driver.get(server.start().address)
        yield Page(driver)


def test_teach_correct_and_try_a_photo(page, scene, tmp_path):
    Image.fromarray(scene.image).save(tmp_path / "desk.png")
    page.find("#files").send_keys(str(tmp_path / "desk.png"))
    page.wait(lambda: page.find("#photo").get_attribute("alt") == "desk.png")
    page.drag(scene.xyxy[0], 320)
    page.type("book")
    origin = ScrollOrigin.from_element(page.find("#stage"))
    webdriver.ActionChains(page.driver).scroll_from_origin(origin, 0, -20).perform()
    page.expect("#zoom-fit[aria-disabled=false]", "Fit")
    page.drag(scene.xyxy[1], 320)
    page.type("tin", ENTER)
    page.expect("#objects strong", "book", "tin")
    assert page.taught() == pytest.approx(scene.xyxy, abs=2)

    page.driver.refresh()
    page.press("[aria-label='Select box 2, tin']")
    page.type(DELETE)
    page.expect("#objects strong", "book")
    page.press("#undo")
    page.expect("#objects strong", "book", "tin")
    assert page.driver.switch_to.active_element == page.find("#undo")

    page.press("#mode-try")
    page.press("#masks")
    page.wait(lambda: len(page.texts("#shapes .mask")) == 2)
    page.press("#why")
    page.wait(lambda: "+Many small details match" in page.texts("#verdicts ul li"))


def test_a_clip_and_the_webcam(page, turning):
    page.find("#clip-file").send_keys(str(turning.path))
    page.wait(page.find("#video").is_displayed)
    page.drag(turning.xyxy[0], 320)
    page.type("book", ENTER)
    page.expect("#collection-state", "The clip has ended. Press a view to drop it.")
    page.press("#collection-learn")
    page.expect("#objects strong", "book")
    assert np.ptp(page.taught()[:, 0]) > 100  # it was followed

    page.press("#mode-try")
    page.drag([160, 5, 160, 235], 320)
    page.press("#play")
    page.expect("#counts td", "1", "1", "0")
    page.press("#camera")
    page.wait(lambda: "frames/s" in page.find("#rate").text)
