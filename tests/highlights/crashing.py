"""A fault for the predictor's process, apart from the test so that the process need not import it."""

import os
import signal
from itertools import count

from hoopcast.streaming.async_producer import AsyncProducer
from hoopcast.streaming.topics import HIGHLIGHTS


def crash_before_the_third_state():
    """Have this process killed when it has published its third highlight and has yet to remember that."""
    real_send, writes = AsyncProducer.send, count(1)

    async def send(producer, topic, *write):
        await real_send(producer, topic, *write)
        if topic is HIGHLIGHTS and next(writes) == 3:
            os.kill(os.getpid(), signal.SIGKILL)

    AsyncProducer.send = send
