import os
import random

from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler_tui.keeper.capture import HEADER_SIZE, Capture
from scheduler_tui.keeper.output import Chunk, read_output, read_tail, remove_output


def chunks(path, offset=0, limit=1 << 20):
    while (chunk := read_output(path, offset, limit)).data:
        yield chunk
        offset = chunk.end


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, 60), st.lists(st.binary(min_size=1, max_size=70)), st.integers(1, 50))
def test_head_and_tail_are_kept_within_the_limit(tmp_path_factory, limit, writes, size):
    folder = tmp_path_factory.mktemp("output")
    path, everything = folder / "out", b""
    capture = Capture(str(path), limit)
    for data in writes:
        capture.write(data)
        everything += data
        dropped = max(0, len(everything) - limit)
        head, tail = everything[: limit // 2], everything[limit // 2 + dropped :]
        read = list(chunks(path, limit=size))
        assert b"".join(chunk.data for chunk in read) == head + tail
        assert all(chunk.data == everything[chunk.start : chunk.end] for chunk in read)
        assert read_tail(path, size) == (tail if dropped else everything)[-size:]
        assert sum(file.stat().st_size for file in folder.iterdir()) <= limit + HEADER_SIZE
    capture.close()
    remove_output(path)
    assert os.listdir(folder) == []


def test_no_file_is_no_output(tmp_path):
    assert read_output(tmp_path / "none", 5) == Chunk(b"", 5, 5)
    assert read_tail(tmp_path / "none", 5) == b""


def test_output_that_has_nowhere_to_go_does_not_fail_the_job(rig):
    ended = rig.run("echo lost", output="/dev/null/out")
    assert (ended.exit_code, ended.output_bytes) == (0, 5)


def test_a_follower_of_a_fast_job_never_gets_wrong_bytes(rig):
    block = random.Random(1).randbytes(1_000_003)
    (rig.folder / "block").write_bytes(block)
    attempt = rig.launch("cat " + "block " * 200, output_limit=300_000)
    path, offset, gaps, ended = rig.folder / "output" / str(attempt), 0, 0, False
    twice = block * 2
    while not ended:
        ended = attempt in rig.look().exits
        for chunk in chunks(path, offset):
            assert twice.startswith(chunk.data, chunk.start % len(block))
            gaps += chunk.start > offset
            offset = chunk.end
    assert offset == 200 * len(block)
    assert gaps
