"""The page keeps an investigation's result in the server's memory, so its size is limited."""

import asyncio
import time

import cardspeak
from cardspeak.services.api.serve import LOOPBACK
from cardspeak.services.calls.executors import Executors
from cardspeak.services.calls.telemetry import Telemetry
from cardspeak.services.commands import limits
from cardspeak.services.web import site
from cardspeak.services.web.context import PageContext
from serving import fetch
from support import run_async


def test_a_result_past_the_limit_is_refused_with_advice(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_RESULT_BYTES", 1_000)

    def outcome(url, token):
        while "read" in (answer := fetch(url, "/api/investigation", token).json):
            time.sleep(0.1)
        return answer

    async def investigate(store):
        telemetry = Telemetry(faults_only=True)
        executors = Executors(None, store.path, telemetry)
        context = PageContext(store.history, store.signer, executors, telemetry)
        async with site.serving(context, LOOPBACK, site.listen(LOOPBACK, 0)) as url:
            return await asyncio.to_thread(outcome, url, store.tokens.issue("auditor"))

    with cardspeak.open_store(tmp_path / "hands.db", write=True) as store:
        answer = run_async(investigate(store))
    assert answer["reason"] == "large-result" and "cardspeak investigate" in answer["message"]
