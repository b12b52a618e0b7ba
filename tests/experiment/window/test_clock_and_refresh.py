"""The parts of timing that need a monitor or a clock fault, tried on models of them."""

from math import ceil
from random import Random

import pytest

from strooplab.experiment.running.station import check_display
from strooplab.experiment.window.clock import ClockBridge
from strooplab.experiment.window.refresh import BlankWait, Refresh, measure_refresh


class Machine:
    def __init__(self):
        self.ms, self.wall_offset_s = 0.0, 1.8e9

    def steady(self):
        self.ms += 0.01
        return self.ms

    def wall(self):
        return self.ms / 1000 + self.wall_offset_s


@pytest.mark.parametrize("step_s", [3600, -3600, 0.05, -0.05])
@pytest.mark.parametrize("press_first", [True, False])
def test_a_press_on_either_side_of_a_clock_step_keeps_its_true_time(step_s, press_first):
    machine = Machine()
    bridge = ClockBridge(machine.wall, machine.steady)
    machine.ms += 5
    before = machine.ms, machine.wall()
    machine.wall_offset_s += step_s
    machine.ms += 5
    true_ms, stamp = before if press_first else (machine.ms, machine.wall())
    bridge.update()
    assert bridge.convert(stamp) == pytest.approx(true_ms, abs=0.02)
    assert bridge.take_step() == pytest.approx(step_s * 1000, abs=0.02)
    assert bridge.take_step() is None


@pytest.mark.parametrize("hz", [30, 59.94, 144, 240])
def test_a_monitors_refresh_and_its_dropped_frames_are_found(hz):
    machine, rng, flips = Machine(), Random(1), iter(range(999))

    def flip():
        frame = 1000 / hz
        late = next(flips) in (30, 41)
        machine.ms = (ceil((machine.ms + 0.5) / frame) + late) * frame + rng.uniform(0, 0.1)
        return machine.ms

    refresh = measure_refresh(flip, clock=machine.steady)
    assert refresh.hz == pytest.approx(hz, rel=0.002)
    assert refresh.dropped == 2


@pytest.mark.parametrize("drawing_ms", [0.3, 5, 16.7])
def test_even_flips_that_wait_for_nothing_are_no_refresh(drawing_ms):
    machine = Machine()

    def flip():
        machine.ms += drawing_ms
        return machine.ms

    assert measure_refresh(flip, clock=machine.steady).hz is None


@pytest.mark.parametrize("hz", [60, 144])
@pytest.mark.parametrize("queued", [0, 1, 2])
def test_variable_refresh_and_queued_frames_are_no_steady_refresh(hz, queued):
    """With none queued, the monitor refreshes whenever a frame is ready, up to its top rate."""
    machine, frame, shown = Machine(), 1000 / hz, [0.0] * 3

    def flip():
        machine.ms += 0.3
        due = ceil(machine.ms / frame) * frame if queued else machine.ms
        shown.append(max(due, shown[-1] + frame))
        machine.ms = max(machine.ms, shown[-1 - queued])
        return machine.ms

    assert measure_refresh(flip, clock=machine.steady).hz is None


def test_the_wait_for_the_blank_is_left_out_only_where_it_is_seen_not_to_wait():
    wait, unsteady, steady = BlankWait(), Refresh(None, 3, 60, None), Refresh(16.7, 0.1, 60, 0)
    assert wait.is_needed(unsteady)
    wait.recent_ms.extend([0.3, 0.2, 9] * 5)  # now and then the process is interrupted
    assert not wait.is_needed(unsteady)
    assert wait.is_needed(steady)
    wait.recent_ms.extend([1.5, 3, 2, 4] * 2)  # the screen begins to synchronise, at 240 Hz
    assert wait.is_needed(unsteady)


def test_a_good_display_passes_and_each_fault_comes_with_advice(monkeypatch):
    for name in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)
    facts = {
        "refresh_hz": 60,
        "refresh_jitter_ms": 0.1,
        "dropped_frames": 0,
        "frames_timed": 300,
        "screen_size": [1920, 1080],
        "renderer": "Mesa Intel",
        "fullscreen": True,
    }
    assert {finding.status for finding in check_display(facts)} == {"ok"}
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    dropping, _, wayland = check_display(facts | {"dropped_frames": 9})
    assert "Close other programs" in dropping.detail
    assert "X11" in wayland.detail
