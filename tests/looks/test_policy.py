from dataclasses import replace

import numpy as np
import pytest

from streamseek.engine.status import STALE_SECONDS
from streamseek.looks.decoding_budget import next_price, thrifty_streams
from streamseek.looks.policy import LookPolicy
from streamseek.models.profile import SIGLIP_PROFILE

TICK = 0.1
WITHOUT_GLANCES = replace(SIGLIP_PROFILE, glance=None)


def scene(seed, width=32):
    coarse = np.random.default_rng(seed).integers(0, 256, (6, width // 4, 3))
    return coarse.repeat(3, axis=0).repeat(4, axis=1).astype(np.uint8)


def looks(views, seconds, look_seconds=0.05):
    """When each view was looked at, by one encoder. A view is a function from a time to a sketch."""
    policy = LookPolicy(WITHOUT_GLANCES)
    free_at = 0.0
    times = [[] for _ in views]
    for now in np.arange(0, seconds, TICK):
        policy.observe(np.arange(len(views)), np.stack([view(now) for view in views]), np.full(len(views), now))
        while free_at < now + TICK and (choice := policy.choose(now)):
            free_at = max(free_at, now) + look_seconds
            policy.finish(choice.row, np.ones(1), now, look_seconds)
            times[choice.row].append(round(now, 1))
    return times


def test_a_still_view_is_revisited_rarely_but_regularly():
    (times,) = looks([lambda _: scene(0)], 60)
    assert times[:2] == [0, 0.5]
    assert 8 <= np.diff(times[1:]).min() <= np.diff(times).max() < 10


def test_a_cut_is_looked_at_at_once_and_reported_until_then():
    assert 3.1 in looks([lambda now: scene(int(now > 3.05))], 5)[0]
    policy = LookPolicy(WITHOUT_GLANCES)
    for now in (0, 1):
        policy.observe(np.array([0]), scene(now)[None], np.array([now]))
    assert policy.cut_likelihoods[0] == 1
    policy.choose(1)
    assert policy.cut_likelihoods[0] == 1
    policy.finish(0, np.ones(1), 1, 0)
    assert policy.cut_likelihoods[0] == 0


def test_the_delay_after_a_cut_runs_until_its_look_is_done_and_is_forgotten_in_time():
    policy = LookPolicy(WITHOUT_GLANCES)

    def show(number, now):
        policy.observe(np.array([0]), scene(number)[None], np.array([now]))

    for number in range(40):
        start = 3.0 * number
        for tick in range(30):
            show(number, start + tick * TICK)
            if tick == 10:
                assert policy.choose(start + 1)
            if tick == 20:
                policy.finish(0, np.ones(1), start + 2, 0)
    assert 1.2 < policy.cut_delay_seconds < 2
    show(39, 600)
    assert policy.choose(600)
    policy.finish(0, np.ones(1), 600, 0)
    assert policy.cut_delay_seconds < 0.01


def test_a_small_subject_entering_a_still_view_is_noticed():
    def view(now):
        sketch = scene(0)
        sketch[10:12, 5:7] ^= 128 if now > 3.05 else 0
        return sketch

    assert 3.1 in looks([view], 5)[0]


def test_camera_shake_is_not_a_cut():
    policy = LookPolicy(WITHOUT_GLANCES)
    wide = scene(0, 64)
    cut_likelihoods = []
    for step, shift in enumerate(np.random.default_rng(0).integers(0, 3, 100)):
        policy.observe(np.array([0]), wide[None, :, shift : shift + 32], np.array([step * TICK]))
        cut_likelihoods.append(policy.cut_likelihoods[0])
        if choice := policy.choose(step * TICK):
            policy.finish(choice.row, np.ones(1), step * TICK, 0)
    assert np.mean(cut_likelihoods[10:]) < 0.1


@pytest.mark.parametrize(("busy_views", "look_seconds"), [(2, 0.1), (12, 0.1), (12, 0.3)])
def test_no_view_starves_under_overload(busy_views, look_seconds):
    busy = [lambda now, n=n: scene(100 * n + int(now)) for n in range(busy_views)]
    for times in looks([*busy, lambda _: scene(0)], 45, look_seconds):
        assert np.diff([0, *times, 45]).max() < 35


def test_a_still_camera_that_a_busy_encoder_spares_is_not_called_stale():
    policy = LookPolicy(SIGLIP_PROFILE)
    times = []
    for now in np.arange(0, 120, TICK):
        policy.observe(np.array([0]), scene(0)[None], np.array([now]))
        policy.load.add(now, 0.9 * TICK, careful=True)
        if policy.choose(now):
            policy.finish(0, np.ones(1), now, 0)
            times.append(now)
    assert 30 < np.diff(times).max() < STALE_SECONDS


def test_cuts_that_queue_up_get_a_glance_first_and_a_careful_look_after():
    policy = LookPolicy(SIGLIP_PROFILE)
    rows = np.arange(4)
    glances = []
    for now, scenes in [(0, [0, 1, 2, 3]), (20, [0, 1, 2, 3]), (21, [9, 1, 2, 3]), (22, [5, 6, 7, 8])]:
        policy.observe(rows, np.stack([*map(scene, scenes)]), np.full(4, now))
        glances.append([])
        while choice := policy.choose(now):
            policy.finish(choice.row, np.ones(1), now, 0.03 if choice.glance else 0.07)
            glances[-1].append(choice.glance)
    assert glances[2:] == [[False], [True] * 3 + [False] * 4]


def test_a_cut_to_a_still_shot_is_confirmed_on_another_frame_though_its_glance_had_a_careful_look():
    """An alert needs two frames that agree."""
    policy = LookPolicy(SIGLIP_PROFILE)
    policy.load.careful_cost = 1  # a slow machine, where every cut gets a glance
    after_cut = []
    for now in np.arange(0, 8, TICK).round(1):
        shot = int(now >= 3)
        policy.observe(np.array([0]), scene(shot)[None], np.array([now]))
        while choice := policy.choose(now):
            policy.finish(0, np.eye(2)[shot], now, 0.05)
            after_cut += [(now, choice.glance)] * shot
    assert after_cut == [(3, True), (3, False), (3.5, False)]


def test_a_subject_that_enters_is_followed_though_its_first_looks_find_no_change():
    def view(now):
        sketch = scene(0)
        sketch[4:14, : max(int((now - 10) * 10), 0)] ^= 128
        return sketch

    (times,) = looks([view], 13)
    assert np.diff([time for time in times if time > 10] + [13]).max() < 0.75


def test_movement_that_keeps_meaning_nothing_gets_fewer_glances():
    def glances(means_something):
        policy = LookPolicy(SIGLIP_PROFILE)
        count = 0
        for now in np.arange(0, 60, TICK):
            sketch = scene(0)
            place = int(now // 3.5) % 2 * 12 + int(min(now % 3.5, 2.3) * 5)
            sketch[6:12, place : place + 6] ^= 128
            policy.observe(np.array([0]), sketch[None], np.array([now]))
            policy.load.add(now, 0.02, careful=False)
            if policy.choose(now):
                count += 1
                policy.finish(0, np.eye(2)[count // 2 % 2 * means_something], now, 0)
        return count

    assert 60 / 3.5 <= glances(False) < 0.75 * glances(True)


def test_a_glance_after_a_careful_look_is_not_taken_for_a_change():
    policy = LookPolicy(SIGLIP_PROFILE)
    rows = np.arange(4)
    kinds = np.array([[1, 0], [0.89, 0.456]])
    looked = []
    for now, first in [(0, 0), (1, 0), (20, 0), (21, 4), (22, 4)]:
        policy.observe(rows, np.stack([scene(first + row) for row in rows]), np.full(4, now))
        looked.append(0)
        while choice := policy.choose(now):
            policy.finish(choice.row, kinds[int(choice.glance)], now, 0.03 if choice.glance else 0.07)
            looked[-1] += 1
    assert looked[3] > 4 and looked[4] == 0


def test_the_dearest_streams_turn_thrifty_first_and_only_under_pressure():
    costs = np.array([0.05, 0.5, 0.05, 0.2])
    assert [thrifty_streams(costs, 2, load).tolist() for load in (0, 0.6, 1)] == [
        [False] * 4,
        [False, True, False, False],
        [True] * 4,
    ]


def test_the_price_of_decoding_settles_where_it_fits_its_share_and_falls_back_to_nothing():
    def settled(demand_cores, price=0.0):
        for _ in range(400):
            price = next_price(price, 0.25 * demand_cores / (1 + price) ** 0.5, 0.25, cores=2, backlog_seconds=1)
        return price, demand_cores / (1 + price) ** 0.5

    assert settled(0.4) == settled(0.4, price=100) == (0, 0.4)
    assert settled(1)[1] == pytest.approx(settled(4)[1]) and settled(4)[1] < 0.7


def test_views_that_nobody_asks_about_give_way_under_load_and_do_not_starve():
    """Six views are cut every 3 s, and there is time for half of those cuts."""
    policy = LookPolicy(WITHOUT_GLANCES)
    rows = np.arange(6)
    times = [[] for _ in rows]
    for now in np.arange(0, 90, 0.5):
        policy.observe(rows, np.stack([scene(100 * row + int(now / 3 + row / 6)) for row in rows]), np.full(6, now))
        policy.put_last([2, 3, 4, 5])
        if now % 1 == 0 and (choice := policy.choose(now)):
            policy.finish(choice.row, np.ones(1), now, 1)
            times[choice.row].append(now)
    counts = [*map(len, times)]
    assert min(counts[:2]) >= 0.9 * 30 and np.mean(counts[2:]) < 0.4 * 30
    assert max(np.diff([0, *own, 90]).max() for own in times) < STALE_SECONDS


def test_movement_past_a_fixed_camera_gets_glances_once_the_encoder_is_busy():
    def glances(other_work_seconds):
        policy = LookPolicy(SIGLIP_PROFILE)
        chosen = []
        for now in np.arange(0, 20, TICK):
            sketch = scene(0)
            place = int(now * 5) % 30
            sketch[8:12, place : place + 2] ^= 128 if now > 15 else 0
            policy.observe(np.array([0]), sketch[None], np.array([now]))
            policy.load.add(now, other_work_seconds, careful=False)
            if choice := policy.choose(now):
                policy.finish(0, np.ones(1), now, 0.01)
                chosen += [choice.glance] * bool(now > 15)
        return set(chosen)

    assert (glances(0.01), glances(0.08)) == ({False}, {True})


def test_a_moving_subject_is_followed_closely_only_where_there_are_no_cuts():
    def gaps(shot_seconds):
        policy = LookPolicy(WITHOUT_GLANCES)
        times = []
        for now in np.arange(0, 40, TICK):
            policy.observe(np.array([0]), scene(int(now / shot_seconds))[None], np.array([now]))
            if policy.choose(now):
                policy.finish(0, np.ones(1), now, 0.01, subjects_move=True)
                times += [now] * bool(now > 20)
        return np.diff(times)

    assert gaps(100).max() < 1.5 and gaps(10).max() > 5


def test_what_comes_to_a_quiet_camera_after_a_flash_does_not_wait_for_a_busy_encoder():
    policy = LookPolicy(SIGLIP_PROFILE)
    times = []
    for now in np.arange(0, 30, TICK):
        sketch = scene(int(20 < now < 20.5))
        sketch[8:11, : int(np.clip(10 * (now - 24), 0, 4))] ^= 128
        policy.observe(np.array([0]), sketch[None], np.array([now]))
        policy.load.add(now, 0.9 * TICK, careful=True)
        if policy.choose(now):
            policy.finish(0, np.ones(1), now, 0)
            times.append(now)
    assert any(24 < time < 25 for time in times)
