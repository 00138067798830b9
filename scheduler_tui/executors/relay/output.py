"""Copying a remote job's output into the same files, and through the same mask, as a local one's.

A new relay reads it from the beginning again. That gives the same bytes at the same places, so
whoever follows the files sees no gap and no repeat, and no offset has to survive a crash.
"""

import json

from scheduler_tui.executors.executor import Seen
from scheduler_tui.executors.relay.desk import News, Watch
from scheduler_tui.keeper.capture import Capture
from scheduler_tui.keeper.masking.mask import Mask, mask_report
from scheduler_tui.keeper.output import read_output

_GAP = b"\n[the far side had dropped older output, so some lines may be missing or repeated here]\n"


class OutputCopy:
    """`secrets` is JSON: for each, its name, its value, and whether a report may hold it."""

    def __init__(self, watch: Watch, secrets: str) -> None:
        self._path = watch.output
        listed = json.loads(secrets)
        self._secrets = [(name, value) for name, value, _ in listed]
        self._stored = {(name, value) for name, value, may_hold in listed if may_hold}
        self._mask = Mask(self._secrets)
        self._capture = Capture(watch.output, watch.output_limit, overwrites=True)
        self._offset = 0

    def wanted(self, seen: Seen, most: int) -> tuple[int, int] | None:
        """What to read next. Past the limit, that leaves out what would not be kept anyway."""
        capture = self._capture
        if seen.is_partial and not capture.total:
            self._go_past_kept()
        skipped = seen.size - self._offset - capture.tail_room - self._mask.longest
        if capture.is_full and skipped > 0:
            capture.skip(skipped + self._mask.skip())
            self._offset += skipped
        end = min(seen.size, self._offset + most)
        return (self._offset, end) if end > self._offset else None

    def write(self, printed: bytes) -> None:
        self._offset += len(printed)
        self._capture.write(self._mask.feed(printed))

    def finish(self, news: News) -> News:
        """With what only the copy knows, and with its secrets masked."""
        self._capture.write(self._mask.feed(b"", is_last=True))
        self._capture.close()
        news = news._replace(output_bytes=self._capture.total, masked_in_output=self._mask.met)
        if news.start_error:
            return news._replace(start_error=self._mask.whole(news.start_error))
        report, met = mask_report(news.report, self._secrets, self._stored)
        return news._replace(report=report, masked_in_result=met)

    def _go_past_kept(self) -> None:
        """The far side's first byte is a later one now, so it must overwrite nothing."""
        kept, offset = [], 0
        while (chunk := read_output(self._path, offset)).data:
            kept.append(chunk)
            offset = chunk.end
        for chunk in kept:
            if chunk.start > self._capture.total:
                self._capture.skip(chunk.start - self._capture.total)
            self._capture.write(chunk.data)
        self._capture.write(_GAP)
