from collections import Counter
from itertools import islice

import pytest

from strooplab.experiment.design.counterbalance import Group
from strooplab.experiment.design.shares import Share, next_place, places


def groups(arms, numbers):
    return [Group(n + 1, n % 4, n // 4, arm) for arm in "abc"[:arms] for n in range(numbers)]


def assert_balanced_all_along(sequence, every):
    by_group, by_arm = Counter(), Counter()
    for group in sequence:
        by_group[group] += 1
        by_arm[group.arm] += 1
        for counts in ([by_group[g] for g in every], [by_arm[g.arm] for g in every]):
            assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize("stations", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("arms, numbers", [(1, 1), (1, 4), (2, 3), (2, 4), (3, 4), (2, 8)])
def test_each_station_is_balanced_and_so_are_all_together(stations, arms, numbers):
    every = groups(arms, numbers)
    lists = [
        list(islice(places(Share(number + 1, stations), "study", every), 3 * len(every)))
        for number in range(stations)
    ]
    for own in lists:
        assert_balanced_all_along(own, every)
    assert_balanced_all_along([g for turn in zip(*lists, strict=True) for g in turn], every)


def test_the_arms_do_not_simply_alternate():
    arms = "".join(g.arm for g in islice(places(Share(1, 2), "study", groups(2, 4)), 40))
    assert "aa" in arms and "bb" in arms


def test_a_freed_place_is_filled_first_and_a_given_arm_is_kept():
    every, share = groups(2, 4), Share(2, 3)
    first = list(islice(places(share, "study", every), 6))
    assert next_place(share, "study", every, first[:5], every) == first[5]
    assert next_place(share, "study", every, first[:2] + first[3:], every) == first[2]
    other = [g for g in every if g.arm != first[0].arm]
    assert next_place(share, "study", every, [], other) == first[1]


@pytest.mark.parametrize("text", ["2", "0/2", "3/2", "1/0", "a/b", "1/21", "", None])
def test_what_is_no_share(text):
    assert Share.parse(text) is None
