"""Debian's Firefox, which Playwright cannot drive, by its own Marionette protocol."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from support import eventually

FIREFOX = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
WAIT_SECONDS = 60
ENTER, HOME, RIGHT = "\ue007", "\ue011", "\ue014"  # As WebDriver spells keys.

# Firefox must call nobody: no updates, telemetry, captive-portal checks or name look-ups.
_PREFERENCES = {
    "marionette.port": 0,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}


@contextmanager
def running_firefox(profile):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    # With the second of these, Firefox stops rather than connect to another machine.
    settings = {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, env=os.environ | settings) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = int(eventually(lambda: port_file.exists() and port_file.read_text()))
            with socket.create_connection(("127.0.0.1", port), WAIT_SECONDS) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.kill()


class Firefox:
    """A message is its length, a colon and JSON. Elements are named by CSS selectors."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()  # Its greeting.
        self.call("NewSession", timeouts={"implicit": WAIT_SECONDS * 1000})

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert error is None, error
        return result.get("value") if isinstance(result, dict) else result

    def click(self, selector):
        self.call("ElementClick", id=self._find(selector))

    def type(self, selector, text):
        self.call("ElementSendKeys", id=self._find(selector), text=text)

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])

    def wait_until(self, expression):
        eventually(lambda: self.evaluate(expression))

    def wait_for_text(self, selector, text):
        element = f"document.querySelector({json.dumps(selector)})"
        self.wait_until(f"{element}?.textContent.includes({json.dumps(text)})")

    def _find(self, selector):
        (reference,) = self.call("FindElement", using="css selector", value=selector).values()
        return reference

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        assert length, "Firefox has stopped"
        return json.loads(self._stream.read(int(length)))
