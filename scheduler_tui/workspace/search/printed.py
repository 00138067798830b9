"""Reads many runs' output in few round trips, and folds it so that it can be compared."""

from collections.abc import Iterable, Iterator, Sequence

from scheduler_tui.keeper.output import read_output
from scheduler_tui.model.limits import MIB
from scheduler_tui.model.output.control_codes import ESCAPE_SEQUENCE
from scheduler_tui.model.output.output_index import Printer
from scheduler_tui.model.store_tables import Piece
from scheduler_tui.workspace.workspace import Workspace

_AT_ONCE = 8 * MIB


def printed_by(
    ws: Workspace, run_ids: Sequence[int], *, oldest_first: bool = False
) -> Iterator[tuple[Printer, bytes]]:
    """What is kept of each attempt. An empty line stands where a part was dropped."""
    printers = ws.store.output.printers(run_ids)
    for batch in _batches(sorted(printers) if oldest_first else printers):
        # Files first: they are removed only once the store has all that they held.
        files = {each: _in_files(ws, each) for each in batch}
        lacking = [each.attempt_id for each in batch if _end(files[each]) != each.size]
        stored = ws.store.output.whole(lacking) if lacking else {}
        for each in batch:
            yield each, _joined(max(files[each], stored.get(each.attempt_id, []), key=_end))


def plain(output: bytes) -> str:
    return ESCAPE_SEQUENCE.sub("", output.decode(errors="replace"))


def folded(output: bytes) -> bytes:
    """In lower case and without colours, with its lines where they were."""
    if output.isascii() and b"\x1b" not in output:
        return output.lower()
    # Which of the two a capital sigma becomes depends on what follows it.
    return plain(output).lower().replace("ς", "σ").encode()


def _batches(printers: Iterable[Printer]) -> Iterator[list[Printer]]:
    batch, size = [], 0
    for each in printers:
        batch.append(each)
        size += MIB if each.size is None else each.size
        if size >= _AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _in_files(ws: Workspace, printer: Printer) -> list[Piece]:
    path, pieces = ws.spool.output_path(printer.attempt_id), []
    end = size = 0
    # A job may print faster than this reads, but no more than its limit is kept at one time.
    while end != printer.size and size <= 2 * max(ws.settings.output_mib * MIB, printer.size or 0):
        chunk = read_output(path, end, min(MIB, printer.size or MIB))
        if not chunk.data:
            break
        pieces.append((chunk.start, chunk.data))
        end, size = chunk.end, size + len(chunk.data)
    return pieces


def _end(pieces: list[Piece]) -> int:
    return pieces[-1][0] + len(pieces[-1][1]) if pieces else 0


def _joined(pieces: list[Piece]) -> bytes:
    parts: list[bytes] = []
    end = 0
    for start, data in pieces:
        if start > end:
            parts.append(b"\n\n" if parts and not parts[-1].endswith(b"\n") else b"\n")
        parts.append(data[max(0, end - start) :])
        end = start + len(data)
    return b"".join(parts)
