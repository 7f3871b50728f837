"""Headless Chromium, driven over its DevTools pipe with real keys and clicks."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
# Chromium reads commands from descriptor 3 and answers on 4.
THROUGH_PIPE = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'


@contextmanager
def chromium(profile):
    if os.name != "posix":
        pytest.skip("the DevTools pipe is set up by a POSIX shell")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    flags = [*FLAGS.split(), f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    command = ["sh", "-c", THROUGH_PIPE, "sh", program, *flags]
    # It quits when its pipe closes.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Page(process)


class Page:
    """A tab the size of a small phone."""

    def __init__(self, process):
        self.process, self.session, self.sent, self.events = process, {}, 0, []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for training_range in ("Page", "Network", "Log", "Runtime"):
            self.send(f"{training_range}.enable")
        self.send("Emulation.setDeviceMetricsOverride", width=360, height=740, deviceScaleFactor=1, mobile=True)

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

    def run(self, script):
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        """Of the elements that are on show."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.run(f"{found}.filter((each) => each.checkVisibility()).map((each) => each.textContent)")

    def click(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        box = self.run(f"{found}.scrollIntoView(); {found}.getBoundingClientRect().toJSON()")
        for kind in ("mousePressed", "mouseReleased"):
            self.send(
                "Input.dispatchMouseEvent", type=kind, x=box["x"] + 9, y=box["y"] + 9, button="left", clickCount=1
            )

    def press(self, key, code, text=""):
        self.send("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
        self.send("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def fill(self, position, text):
        """Type into one of the calculator's fields, or choose from it."""
        field = f"document.getElementById('field-{position}')"
        if options := self.run(f"{field}.focus(); [...{field}.options || []].map((each) => each.text)"):
            self.press("Home", 36)
            for _step in range(options.index(text)):
                self.press("ArrowDown", 40)
        else:
            self.run(f"{field}.select()")
            self.send("Input.insertText", text=text)

    def calculate(self, texts):
        for position, text in enumerate(texts):
            self.fill(position, text)
        self.click("#calculate")
