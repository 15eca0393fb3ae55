import logging

from hoopcast.telemetry.logs import RepeatFilter


def test_a_kafka_client_repeats_itself_only_now_and_then_and_we_are_never_silenced():
    now = 0
    repeats = RepeatFilter(lambda: now)

    def is_logged(name, message):
        return repeats.filter(logging.makeLogRecord({"name": name, "msg": message}))

    assert [is_logged("aiokafka.conn", text) for text in ("refused", "refused", "other")] == [
        True,
        False,
        True,
    ]
    assert [is_logged("hoopcast.streaming", "dead letter") for _ in range(2)] == [True, True]
    now = 10
    assert is_logged("aiokafka.conn", "refused")
