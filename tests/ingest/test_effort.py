"""What a stream reads and decodes at a price, on made-up packets and times."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseek.ingest import batching
from streamseek.ingest.batching import Batcher
from streamseek.ingest.bursts import LONGEST_SECONDS, BurstPlanner
from streamseek.ingest.effort import Effort
from streamseek.looks.decoding_budget import HIGHEST_PRICE


def bursts(price, cuts=(), keyframes=range(0, 1000, 50), seconds_a_packet=0.0005):
    """The packets, of 40 s, at which a thrifty stream decodes."""
    planner = BurstPlanner(Effort(thrifty=True, price=price))
    planner.seconds_a_packet = seconds_a_packet
    due = []
    for number in range(1000):
        is_keyframe = number in keyframes
        waiting = 1 if is_keyframe else number + 1 - max(each for each in (*due, *keyframes) if each <= number)
        if planner.add(20_000 if is_keyframe or number in cuts else 2000, is_keyframe, waiting, number / 25).is_due:
            planner.owes_picture = False
            due.append(number)
    return due


def test_a_cut_waits_for_a_keyframe_that_is_near_only_when_time_is_dear():
    cuts = {210, 445}
    assert cuts <= set(bursts(0, cuts))
    assert cuts & set(bursts(30, cuts)) == {210} and 450 in bursts(30, cuts)
    assert not cuts & set(bursts(30, cuts, seconds_a_packet=0.02))


def test_a_keyframe_out_of_turn_is_decoded_since_it_may_be_a_cut():
    assert 420 in bursts(HIGHEST_PRICE, keyframes=[*range(0, 401, 50), *range(420, 1000, 50)])


@given(st.floats(0, HIGHEST_PRICE), st.sampled_from([1, 25, 50, 250, 1000]))
def test_no_price_leaves_a_stream_without_pictures(price, spacing):
    due = bursts(price, keyframes=range(0, 1000, spacing) if spacing > 1 else range(1000))
    assert np.diff([*due, 1000]).max() / 25 <= LONGEST_SECONDS + 0.1


def read(arrivals, price, phase=0.3, delays=None):
    """How late each packet is read, and how often the thread has to be woken."""
    batcher = Batcher(phase)
    now = 0.0
    lateness = []
    wakes = 0
    for number, arrival in enumerate(arrivals):
        wakes += arrival > now
        now = max(now, arrival) + (0 if delays is None else delays[number])
        lateness.append(now - arrival)
        pause = batcher.pause(number / 25, now, price)
        wakes += pause > 0
        now += pause
    return np.array(lateness), wakes


def test_packets_are_read_as_they_come_until_time_is_dear():
    arrivals = np.arange(1500) / 25
    assert read(arrivals, 0)[0].max() == 0
    lateness, wakes = read(arrivals, 40)
    assert wakes < len(arrivals) / 4 and lateness.mean() < 0.25


@given(st.sampled_from([0.9, 0.999, 1, 1.001, 1.2]), st.integers(0, 100), st.floats(0, 1))
def test_batches_never_fall_behind_a_source_that_drifts_stalls_or_starts_with_a_burst(pace, burst, phase):
    arrivals = np.maximum(np.arange(3000) - burst, 0) / 25 / pace
    arrivals[1000:1100] = arrivals[1100]
    lateness, _ = read(arrivals, HIGHEST_PRICE, phase)
    assert lateness.max() == pytest.approx(0, abs=3 * batching.LONGEST_SECONDS)


def test_a_reader_that_is_kept_waiting_for_a_core_does_not_take_that_for_the_live_edge():
    delays = np.random.default_rng(0).exponential(0.03, 6000)
    lateness, _ = read(np.arange(6000) / 25, HIGHEST_PRICE, delays=delays)
    assert lateness[-1000:].mean() < 3 * batching.LONGEST_SECONDS
