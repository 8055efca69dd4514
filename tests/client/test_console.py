import time

from evalcore.client.console import progress_bar


def test_a_log_is_told_the_time_left_now_and_then(monkeypatch):
    clock, lines = [0.0], []
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr("rich.console.monotonic", time.monotonic)
    with progress_bar(say=lines.append) as update:
        for second in range(1, 71):
            clock[0] = second
            update(completed=10 * second, total=1300)
    assert lines == [
        "100 of 1,300 done, about 2 minutes left.",
        "400 of 1,300 done, about 2 minutes left.",
        "700 of 1,300 done, about 60 s left.",
    ]
