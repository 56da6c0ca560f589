# SPDX-License-Identifier: GPL-2.0
"""A page of brtype's in headless Chromium. It needs Debian's python3-selenium."""
import contextlib
import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import WebDriverWait

FLAGS = '''--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage'''.split()


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, width=1280, height=800, theme='light'):
        self.driver.get('about:blank')
        self.driver.execute_cdp_cmd('Emulation.setDeviceMetricsOverride', dict(
            width=width, height=height, deviceScaleFactor=1, mobile=False))
        self.driver.execute_cdp_cmd('Emulation.setEmulatedMedia', dict(
            features=[dict(name='prefers-color-scheme', value=theme)]))
        self.driver.get('file://' + os.path.join(os.getcwd(), path))

    def value(self, expression, *arguments):
        return self.driver.execute_script('return ' + expression, *arguments)

    def texts(self, selector):
        return self.value('[...document.querySelectorAll(arguments[0])].map(e => e.textContent)', selector)

    def focused(self):
        return self.value('document.activeElement.textContent')

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def tab_to(self, text):
        for _ in range(100):
            self.keys(Keys.TAB)
            if self.focused().startswith(text):
                return
        raise AssertionError(f'Tab does not reach {text}')

    def wait_for(self, tab):
        self.until(lambda: self.texts('[aria-current]') == [tab])

    def until(self, condition):
        WebDriverWait(self.driver, int(os.environ.get('PATIENCE', 60)), 0.02).until(lambda _: condition())

    def box(self, selector):
        return self.value('document.querySelector(arguments[0]).getBoundingClientRect().toJSON()', selector)

    def click(self, selector, text=''):
        self.value('''[...document.querySelectorAll(arguments[0])].find(
            e => e.textContent.includes(arguments[1])).click()''', selector, text)

    def show(self, tab):
        self.value('location.hash = arguments[0]', tab.lower())
        self.wait_for(tab)


@contextlib.contextmanager
def browser():
    """Any error of a script, and anything that the page's policy refuses, fails the test."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which('chromium')
    options.set_capability('goog:loggingPrefs', dict(browser='ALL'))
    for flag in FLAGS + ['--no-sandbox'] * (os.geteuid() == 0):
        options.add_argument(flag)
    service = Service(shutil.which('chromedriver'), env=dict(os.environ, HOME=os.getcwd()))
    driver = webdriver.Chrome(service=service, options=options)
    try:
        yield Page(driver)
        log = driver.get_log('browser')
        assert log == [], log
    finally:
        driver.quit()
