import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from evalcore.runtime.recent_results import RecentResults


def test_each_name_is_worked_out_once_for_each_version():
    recent, work = RecentResults(), count().__next__
    asked = [("a", 1), ("b", 1), ("a", 1), ("a", 2), ("b", 1)]
    assert [recent.get(name, version, work) for name, version in asked] == [0, 1, 0, 2, 1]


def test_people_who_ask_at_once_share_the_work():
    recent, turns = RecentResults(), count()

    def work():
        time.sleep(0.05)
        return next(turns)

    with ThreadPoolExecutor(4) as people:
        assert set(people.map(lambda _: recent.get("a", 1, work), range(4))) == {0}


def test_work_that_failed_is_tried_again():
    recent = RecentResults()
    recent.get("a", 1, lambda: "old")
    with pytest.raises(ZeroDivisionError):
        recent.get("a", 2, lambda: 1 / 0)
    assert recent.get("a", 2, lambda: "new") == "new"
