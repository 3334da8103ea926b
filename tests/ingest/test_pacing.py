import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseek.ingest.pacing import Pacer
from streamseek.ingest.reader import retry_delay


def play(timestamps):
    pacer = Pacer()
    now = 0.0
    times = []
    for timestamp in timestamps:
        now += pacer.delay(timestamp, now)
        times.append(now)
    return times


def test_packets_play_at_their_own_times():
    assert play([7.0, 7.1, 7.2, 8.2]) == pytest.approx([0, 0.1, 0.2, 1.2])


@given(st.sampled_from([-7200.0, -1.0, 11.0, 7200.0]))
def test_a_jump_causes_no_stall_and_no_burst(jump):
    assert play([0, 0.1, 0.2, jump, jump + 0.1]) == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


def test_lost_time_is_not_made_up_in_a_burst():
    pacer = Pacer()
    assert [pacer.delay(*call) for call in [(0, 0), (0.1, 30), (0.2, 30)]] == pytest.approx([0, 0, 0.1])


def test_retries_start_quick_and_end_capped_with_jitter():
    assert max(retry_delay(5) for _ in range(100)) <= 1
    late = {retry_delay(86400 * 3) for _ in range(100)}
    assert len(late) > 50 and min(late) >= 15 and max(late) <= 30
