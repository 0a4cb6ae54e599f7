"""Drives a real Chromium through the DevTools protocol, over a pipe."""

import json
import os
import select
import shutil
import subprocess

from .kerf import PATIENCE, wait_until

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    *("--remote-debugging-pipe", "--enable-unsafe-extension-debugging", "--disable-dev-shm-usage"),
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",  # They cost seconds to load.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9}


class Chromium:
    def __init__(self, folder):
        program = shutil.which("chromium")
        assert program, "chromium is not installed; scripts/test does that"
        flags = [*FLAGS, f"--user-data-dir={folder}/profile", "about:blank"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # It reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >"$0" 2>&1', folder / "log", program]
            + flags,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"},
        )
        self.events, self._count, self._unread = [], 0, b""

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.process.stdout.close()

    def call(self, method, session=None, **params):
        self._count += 1
        request = {"id": self._count, "method": method, "params": params}
        if session:
            request["sessionId"] = session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self._read()).get("id") != self._count:
            self.events.append(message)
        assert "result" in message, (method, message)
        return message["result"]

    def _read(self):
        while b"\0" not in self._unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium is silent"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def targets(self, kind):
        return self.call("Target.getTargets", filter=[{"type": kind}])["targetInfos"]

    def new_page(self):
        return Page(self, self.call("Target.createTarget", url="about:blank")["targetId"])


class Page:
    """Clicks and keys are real input, and go to whatever is at that place or has the focus."""

    def __init__(self, browser, target):
        self.browser, self.target = browser, target
        self.session = browser.call("Target.attachToTarget", targetId=target, flatten=True)[
            "sessionId"
        ]
        for domain in "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def call(self, method, **params):
        return self.browser.call(method, self.session, **params)

    def close(self):
        self.browser.call("Target.closeTarget", targetId=self.target)

    def resize(self, width, height, phone=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 2 if phone else 1}
        self.call("Emulation.setDeviceMetricsOverride", mobile=phone, **size)
        self.call("Emulation.setTouchEmulationEnabled", enabled=phone)

    def go(self, url):
        assert "errorText" not in self.call("Page.navigate", url=url)

    def run(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def until(self, script):
        return wait_until(
            lambda: self.run(script),
            lambda: f"{script}\n{self.run('document.body.innerText')}\n{self.errors()}",
        )

    @staticmethod
    def _find(selector, text):
        return (
            f"[...document.querySelectorAll({json.dumps(selector)})].findLast("
            f"e => e.checkVisibility() && e.textContent.includes({json.dumps(text)}))"
        )

    def see(self, selector, text=""):
        self.until(f"!!{self._find(selector, text)}")

    def miss(self, selector, text=""):
        self.until(f"!{self._find(selector, text)}")

    def texts(self, selector):
        return self.run(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"
        )

    def value(self, selector):
        return self.run(f"document.querySelector({json.dumps(selector)}).value")

    def click(self, selector, text=""):
        """Waits until it is enabled, uncovered and at rest."""
        x, y = self.until(f"""(async () => {{
            const e = {self._find(selector, text)};
            if (!e || e.matches(":disabled")) return null;
            e.scrollIntoView({{block: "nearest"}});
            const top = e.getBoundingClientRect().top;
            await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
            const box = e.getBoundingClientRect();
            const at = [box.x + box.width / 2, box.y + box.height / 2];
            return box.top === top && e.contains(document.elementFromPoint(...at)) ? at : null;
        }})()""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys, at=None):
        """`at` is the time of them all, in Unix seconds, however slowly they are delivered."""
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            if at:
                event["timestamp"] = at
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def type(self, selector, text):
        self.click(selector)
        self.call("Input.insertText", text=text)

    def choose_files(self, selector, *paths):
        found = self.call("Runtime.evaluate", expression=f"document.querySelector('{selector}')")
        files = [str(path) for path in paths]
        self.call("DOM.setFileInputFiles", files=files, objectId=found["result"]["objectId"])

    def drop_files(self, *paths):
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for kind in "dragEnter", "dragOver", "drop":
            self.call("Input.dispatchDragEvent", type=kind, x=300, y=200, data=data)

    def _events(self, method):
        self.run("0")  # Events are read while a call waits.
        return [
            event["params"]
            for event in self.browser.events
            if event.get("sessionId") == self.session and event["method"] == method
        ]

    def requests(self):
        return [sent["request"] for sent in self._events("Network.requestWillBeSent")]

    def errors(self):
        """All that the console shows in red or yellow."""
        logged = [added["entry"] for added in self._events("Log.entryAdded")]
        return [
            *(f"{e['text']} {e.get('url')}" for e in logged if e["level"] in ("error", "warning")),
            *(str(thrown) for thrown in self._events("Runtime.exceptionThrown")),
            *(str(said["args"]) for said in self._events("Runtime.consoleAPICalled")),
        ]
