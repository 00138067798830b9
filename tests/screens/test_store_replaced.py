"""The store's file goes, and another comes, under the open app."""

from tests.support.app.pilot import using
from tests.support.app.seeded import add
from tests.support.cli import Cli


async def test_the_app_says_so_and_takes_up_the_new_file(ws, home, clock, tmp_path):
    add(ws, "earlier", cron="0 9 * * *")
    Cli(str(other := tmp_path / "other.db"), clock)("add later --every 1h --command true")
    async with using(ws) as user:
        await user.until("earlier")
        (store := home / "scheduler.db").unlink()
        await user.until("was moved, replaced or deleted")
        assert not store.exists()
        other.rename(store)
        await user.until("later")
        # The pane below follows the list a moment later.
        await user.until(lambda: "earlier" not in user.text)
        assert "was moved" not in user.text
