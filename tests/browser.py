"""Headless Chromium and Firefox, the size of a small phone, driven with real keys and clicks."""

import base64
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

WIDTH, HEIGHT = 360, 740
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
# Chromium reads commands from descriptor 3 and answers on 4.
THROUGH_PIPE = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
# Port 0 has Firefox take a free one, and write it in its profile. The rest keep it off the network.
PREFERENCES = {
    "marionette.port": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "browser.startup.page": 0,
}


def program(*names):
    if os.name != "posix":
        pytest.skip("the browsers are started in a POSIX way")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")
    return path


@contextmanager
def chromium(profile):
    path = program("chromium", "chromium-browser", "google-chrome")
    flags = [*FLAGS.split(), f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    command = ["sh", "-c", THROUGH_PIPE, "sh", path, *flags]
    # It quits when its pipe closes.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Chromium(process)


@contextmanager
def firefox(profile):
    command = [program("firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote", "--profile", profile]
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **quiet) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()


BROWSERS = {"chromium": chromium, "firefox": firefox}


class Page:
    """What both browsers do, by way of `run`, `click_at` and `type`."""

    def texts(self, selector):
        """Of the elements that are on show."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.run(f"{elements}.filter((each) => each.checkVisibility()).map((each) => each.textContent)")

    def click(self, selector):
        # Firefox scrolls to a newly focused field on its next frame, which would move the page under the pointer.
        self.run("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))")
        element = f"document.querySelector({json.dumps(selector)})"
        box = self.run(f"{element}.scrollIntoView({{block: 'center'}}), {element}.getBoundingClientRect().toJSON()")
        assert box["width"], f"{selector} is not on show"
        self.click_at(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2))

    def fill(self, position, text):
        """Type into one of the calculator's fields, or choose from it. "?" is not available."""
        field = f"#field-{position}"
        control = f"document.querySelector('{field} [name]')"
        kind = self.run(f"{control}.type")
        if text == "?":
            if not self.run(f"document.querySelector('{field} [type=checkbox]').checked"):
                self.click(f"{field} [type=checkbox]")
        elif kind == "text":
            self.run(f"{control}.focus(), {control}.select()")
            self.type(text)
        elif kind == "radio":
            self.run(f"document.querySelector('{field} [type=checkbox]').checked = false")
            self.click(f"{field} [value={json.dumps(text, ensure_ascii=False)}]")
        else:  # the keys of a date field and of a drop-down differ by platform and by locale
            entered = "new Event('input', {bubbles: true})"
            self.run(f"{control}.value = {json.dumps(text)}, {control}.dispatchEvent({entered})")

    def calculate(self, texts):
        for position, text in enumerate(texts):
            self.fill(position, text)
        self.click("#calculate")


class Chromium(Page):
    """Over its DevTools pipe."""

    def __init__(self, process):
        self.process, self.session, self.sent, self.events = process, {}, 0, []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setDeviceMetricsOverride", width=WIDTH, height=HEIGHT, deviceScaleFactor=1, mobile=True)

    def send(self, method, **params):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self._receive()).get("id") != self.sent:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def _receive(self):
        text = bytearray()
        while (byte := self.process.stdout.read(1)) != b"\0":
            assert byte, "Chromium quit"
            text += byte
        message = json.loads(text)
        self.events.append(message)
        return message

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self._receive()

    def run(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def click_at(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, text):
        self.send("Input.insertText", text=text)

    def press_enter(self):
        self.send("Input.dispatchKeyEvent", type="keyDown", key="Enter", windowsVirtualKeyCode=13, text="\r")
        self.send("Input.dispatchKeyEvent", type="keyUp", key="Enter", windowsVirtualKeyCode=13)

    def pdf(self):
        return base64.b64decode(self.send("Page.printToPDF")["data"])

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot", captureBeyondViewport=True)["data"])


class Firefox(Page):
    """Over Marionette. Its scripts run beside the page's own, so they see the document but not its variables."""

    def __init__(self, stream):
        self.stream = stream
        self._receive()
        self.send("WebDriver:NewSession")
        self.send("WebDriver:SetWindowRect", width=WIDTH, height=HEIGHT)

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _kind, _id, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox quit"
            length += byte
        return json.loads(self.stream.read(int(length)))

    def open(self, path):
        self.send("WebDriver:Navigate", url=path.as_uri())
        # Firefox's window cannot be made as narrow as a phone.
        self.run(f"document.documentElement.style.width = '{WIDTH}px'")

    def run(self, expression):
        return self.send("WebDriver:ExecuteScript", script=f"return ({expression})", args=[])

    def click_at(self, x, y):
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", "x": x, "y": y, "duration": 0}, *press])

    def type(self, text):
        self._perform("key", [{"type": kind, "value": letter} for letter in text for kind in ("keyDown", "keyUp")])

    def press_enter(self):
        self.type("\ue007")

    def _perform(self, device, actions):
        self.send("WebDriver:PerformActions", actions=[{"type": device, "id": device, "actions": actions}])

    def pdf(self):
        self.run("document.documentElement.style.width = ''")
        return base64.b64decode(self.send("WebDriver:Print"))

    def screenshot(self):
        return base64.b64decode(self.send("WebDriver:TakeScreenshot", full=True))
