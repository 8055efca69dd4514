import shutil
from datetime import UTC, datetime, timedelta

import pytest

from evalcore.domain.errors import InputError, WorkError
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.workflows.admin import backups, daily_backups
from evalcore.workflows.admin.daily_backups import back_up_if_due, back_up_to, standing
from tests.support.product import wait_for

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)


def days_in(folder):
    return sorted(path.name.split("-")[3] for path in folder.glob("evalcore-daily-*"))


def test_there_is_one_a_day_and_the_oldest_go(admin, workspace, monkeypatch):
    monkeypatch.setattr(daily_backups, "DAYS_KEPT", 2)
    (folder := workspace.folder / "backups").mkdir()
    (mine := folder / "mine.duckdb").touch()
    for moment in (MONDAY, MONDAY + HOUR, MONDAY + DAY, MONDAY + 20 * DAY):
        back_up_if_due(workspace, moment)
    assert days_in(folder) == ["20260303", "20260322"]
    assert standing(admin).last.at == MONDAY + 20 * DAY
    assert mine.exists()


def test_a_failure_costs_no_backup_and_shows_until_one_works(admin, workspace, tmp_path, screen):
    drive, later = tmp_path / "备份 drive", datetime.now(UTC) + 9 * DAY
    assert "no daily backup" in screen("workspace").info[0].value
    back_up_to(admin, f' "{drive}" ')
    (good,) = drive.iterdir()
    drive.rename(tmp_path / "unmounted")
    back_up_if_due(workspace, later)
    assert not drive.exists()

    (tmp_path / "unmounted").rename(drive)
    back_up_if_due(workspace, later + HOUR / 2)
    assert list(drive.iterdir()) == [good]
    page = screen("workspace")
    assert "No such file or directory" in page.error[0].value
    assert "Last good backup" in page.info[0].value
    assert not page.success

    back_up_if_due(workspace, later + HOUR)
    page = screen("workspace")
    assert "Last good backup" in page.success[0].value
    assert not page.error
    backups.restore(tmp_path / "restored", standing(admin).last.path)


def test_a_folder_is_chosen_only_if_a_backup_can_be_made_in_it(admin, tmp_path):
    (tmp_path / "a file").touch()
    with pytest.raises(WorkError, match="could not be made"):
        back_up_to(admin, str(tmp_path / "a file"))
    with pytest.raises(InputError, match="full path"):
        back_up_to(admin, "somewhere")
    assert standing(admin) == daily_backups.Standing(admin.workspace.folder / "backups", None, None)


def test_workspaces_that_share_a_folder_keep_their_own(admin, tmp_path, monkeypatch):
    monkeypatch.setattr(daily_backups, "DAYS_KEPT", 1)
    back_up_to(admin, str(tmp_path / "shared"))
    first = standing(admin).last
    with Workspace(tmp_path / "other") as other:
        shutil.copy(admin.workspace.folder / "backups.json", other.folder)
        assert standing(owner(other)).last is None
        back_up_if_due(other, first.at + DAY)
        assert standing(owner(other)).last.path.parent == first.path.parent
    assert standing(admin).last == first


def test_they_are_made_unasked(admin, monkeypatch):
    monkeypatch.setattr(daily_backups, "_LOOK_SECONDS", 0.01)
    daily_backups.keep(admin.workspace)
    assert wait_for(lambda: standing(admin).last).size
