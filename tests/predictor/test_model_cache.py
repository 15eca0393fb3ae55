import asyncio
import time
from dataclasses import replace

import pytest

from hoopcast.errors import HoopcastError
from hoopcast.history import model_versions
from hoopcast.models.versions import shipped
from hoopcast.streaming.waiting import NotYetError
from hoopcast.telemetry.health import HEALTH
from hoopcast_predictor import model_cache


def test_a_failure_to_load_refuses_no_record_that_was_written_after_it(settings, connection, monkeypatch):
    monkeypatch.setattr(model_cache, "_RETRY_SECONDS", 600)
    monkeypatch.setattr(HEALTH, "waiting_for", set())
    version = replace(shipped("leader"), seasons=("1999-00",))

    async def default_for(cache, written_at):
        while True:
            try:
                return cache.get([version.ref], written_at)[0].ref
            except NotYetError:
                await asyncio.sleep(0.01)

    async def send_before_and_after_saving():
        cache, first = model_cache.ModelCache(settings), time.time()
        loading = asyncio.create_task(cache.keep_loading(lambda _: None))
        with pytest.raises(HoopcastError, match="there is no version"):
            await default_for(cache, first)
        # Neither a backlog nor a clock that runs ahead may wait for Postgres at every record.
        for written_at in (first, first + 3600):
            with pytest.raises(HoopcastError, match="there is no version"):
                cache.get([version.ref], written_at)
        model_versions.save(connection, version)
        assert await default_for(cache, time.time()) == version.ref
        loading.cancel()

    asyncio.run(send_before_and_after_saving())
