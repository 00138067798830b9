import pytest

from tests.soak.flatness import trend

HOUR = range(720)


@pytest.mark.parametrize(
    ("samples", "unit", "is_flat"),
    [
        ([30_000 + 2 * n for n in HOUR], "KiB of memory", False),
        ([min(20_000 + 50 * n, 30_000) for n in HOUR], "KiB of memory", True),
        ([12 + n // 100 for n in HOUR], "open files", False),
        ([12 + 9 * (n % 7 == 0) for n in HOUR], "open files", True),
        ([900 + 60 * (n % 6) for n in HOUR], "KiB on disk", True),
        ([900 + 60 * (n % 6) + n // 4 for n in HOUR], "KiB on disk", False),
        ([n // 6 for n in HOUR], "rows", False),
        ([5_000 - n for n in HOUR], "rows", True),
    ],
    ids=["leak", "warm-up", "lost files", "spikes", "teeth", "rising teeth", "unpruned", "falling"],
)
def test_only_growth_after_the_warm_up_fails(samples, unit, is_flat):
    assert trend(samples, unit).is_flat == is_flat


def test_a_few_samples_prove_nothing():
    with pytest.raises(AssertionError, match="too few"):
        trend([1, 1, 1], "rows")
