"""The server's answers to a class, honest or not."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

from strooplab.experiment.classroom.lesson import Lesson
from support.classroom import dealt, rows_of

TEACHER_ROUTES = [
    ("GET", "rounds/ink"),
    ("PUT", "rounds/word"),
    ("PUT", "rounds/ink/shown"),
    ("PUT", "rounds/ink/dropped/anyone"),
    ("GET", "rounds/ink/players.csv"),
    ("PUT", "locked"),
    ("POST", "classes"),
    ("GET", "classes"),
    ("PUT", "classes/bcdf"),
    ("GET", "class.csv"),
    ("GET", "report.html"),
]


def test_the_plot_has_the_mean_and_t_interval_of_what_was_sent(server):
    effects = []
    for effect_ms in (60, 150, -20, 210):
        pupil = server.join()
        answers = pupil.answers(effect_ms=effect_ms)
        own = pupil.finish(answers=answers).json()
        times = [answer["response"]["rt_ms"] for answer in answers[8:]]
        means = fmean(times[:24] + times[72:]), fmean(times[24:72])
        assert [bar["ms"] for bar in own["bars"]] == pytest.approx(means)
        effects.append(means[1] - means[0])
    server.join()
    view = server.view()
    assert (view["joined"], view["finished"]) == (5, 4)
    assert [player["effect_ms"] for player in view["players"]] == pytest.approx(effects)
    interval = stats.ttest_1samp(effects, 0).confidence_interval()
    assert view["group"]["ci95_ms"] == pytest.approx(interval)
    assert view["group"]["notes"][1] == "3 of 4 were slower"


@pytest.mark.slow
def test_analyze_gives_the_projectors_numbers_for_three_rounds_less_a_prank(
    server, analyzed, tmp_path
):
    pupils = [server.join() for _ in range(5)]
    effects = {"ink": "stroop", "word": "reverse_stroop", "mixed": "switch_cost"}
    for played in effects:
        server.teacher("PUT", f"rounds/{played}")
        for pupil in pupils:
            answers = pupil.answers(played, effect_ms=40 * pupil.number)
            answers[20] |= {"response": None, "hidden": True}
            answers[21] |= {"after_gap": True}
            pupil.finish(played, answers).raise_for_status()
    server.teacher("PUT", f"rounds/ink/dropped/{pupils[4].id}", {"on": True})
    download = tmp_path / "class.csv"
    download.write_bytes(server.teacher("GET", "class.csv").content)
    for found in (analyzed(server.folder), analyzed(download)):
        for played, name in effects.items():
            group = server.view(played)["group"]
            assert found[name]["n"] == group["n"] == (4 if played == "ink" else 5)
            assert found[name]["mean_ms"] == pytest.approx(group["effect_ms"], abs=1e-3)
            assert found[name]["ci95_ms"] == pytest.approx(group["ci95_ms"], abs=1e-3)
    table = list(csv.DictReader(io.StringIO(server.teacher("GET", "rounds/ink/players.csv").text)))
    assert [row["participant"] for row in table] == [pupil.id for pupil in pupils[:4]]
    assert pupils[4].ask("GET", "runs/ink").json()["bars"]
    server.teacher("PUT", f"rounds/ink/dropped/{pupils[4].id}", {"on": False})
    assert server.view()["group"]["n"] == 5


def test_the_engine_scores_what_was_pressed(server):
    pupil = server.join()
    cards, answers = dealt(Lesson(server.folder), pupil.number, "ink"), pupil.answers()
    answers[40]["response"]["colour"] = cards[40].word
    answers[41]["response"]["rt_ms"] = 150
    answers[42] |= {"response": None, "hidden": True}
    answers[43] |= {"after_gap": True}
    answers[44]["response"]["by"] = "key"
    pupil.finish(answers=answers)
    rows = rows_of(server.folder, pupil.id)
    outcomes = [row["outcome"] for row in rows[40:45]]
    assert outcomes == ["distractor", "anticipation", "timeout", "correct", "correct"]
    assert [row["trial"] for row in rows if row["lost_focus"] == "1"] == ["43"]
    assert [row["previous_correct"] for row in rows[41:45]] == ["0", "1", "", "1"]
    place = rows[44]["hand_order"].split().index(cards[44].ink)
    assert (rows[43]["response_key"], rows[44]["response_key"]) == ("touch", "dfjk"[place])
    assert {row["source"] for row in rows} == {"classroom"}


def test_only_practice_cards_come_with_their_answers(server):
    practice, *lists = server.join().ask("GET", "rounds/ink").json()["parts"]
    assert [len(part["cards"]) for part in (practice, *lists)] == [8, 24, 24, 24, 24]
    assert all("answer" in card for card in practice["cards"])
    assert all(card.keys() == {"image"} for part in lists for card in part["cards"])


def test_a_run_with_no_right_answer_is_counted_but_not_plotted(server):
    pupil = server.join()
    own = pupil.finish(answers=[a | {"response": None} for a in pupil.answers()]).json()
    assert (own["title"], own["bars"]) == ("Not enough cards to compare", [])
    assert (server.view()["finished"], server.view()["group"]) == (1, None)


def test_taps_at_random_in_under_200_ms_are_marked_as_doubtful(server):
    server.join().finish()
    server.join().finish(base_ms=150, effect_ms=0, noise_ms=10)
    assert [player["doubtful"] for player in server.view()["players"]] == [False, True]


def test_the_numbers_that_are_shown_add_up(server):
    pupil = server.join()
    answers = pupil.answers(base_ms=363.4, effect_ms=166.2, noise_ms=0)
    own, group = pupil.finish(answers=answers).json(), server.view()["group"]
    for title, (first, second) in (
        (own["title"], [bar["shown_ms"] for bar in own["bars"]]),
        (group["title"], group["shown_ms"]),
    ):
        assert (second - first, "166" in title) == (166, True)


def test_repeated_joins_and_submissions_count_once_and_the_first_stands(server):
    pupil = server.join("a" * 32)
    assert server.join("a" * 32).id == pupil.id
    answers = pupil.answers()
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: pupil.finish(answers=answers).json(), range(6)))
    replies.append(pupil.finish(effect_ms=900).json())
    assert replies == [replies[0]] * 7
    assert (server.view()["joined"], server.view()["finished"]) == (1, 1)
    assert len(rows_of(server.folder, pupil.id)) == 104


def test_a_student_reaches_only_their_own_runs(server):
    first, second = server.join(), server.join()
    first.finish()
    before = rows_of(server.folder, first.id)
    assert second.ask("GET", "runs/ink").status_code == 404
    claim = {"answers": second.answers(), "participant": first.id}
    assert second.ask("PUT", "runs/ink", claim).status_code == 422
    for guess in (first.id, f"{first.key[:4]}.{first.number}", f"{first.key[:4]}.", "", "../."):
        assert server.ask("GET", "runs/ink", guess).status_code == 401
    second.finish()
    assert rows_of(server.folder, first.id) == before


def test_teacher_routes_need_the_secret_and_the_link_works_once(server):
    ticket, pupil = server.link.partition("#")[2], server.join()
    for method, path in TEACHER_ROUTES:
        for who in ("", pupil.key, ticket, server.secret[:-1]):
            assert server.ask(method, f"teacher/{path}", who, {"on": True}).status_code == 401
    assert server.ask("POST", "ticket", ticket).status_code == 401
    pages = server.http.get("/projector").text + server.http.get("/").text
    assert server.secret not in pages + server.printed + json.dumps(server.view())


def test_nothing_stored_tells_who_or_where_a_student_is(server):
    server.http.headers["User-Agent"] = "TellTale/1.0"
    pupil = server.join()
    pupil.finish()
    stored = b"".join(path.read_bytes() for path in server.out.rglob("*") if path.is_file())
    assert pupil.id.encode() in stored
    for trace in ("127.0.0.1", "TellTale", pupil.key[5:]):
        assert trace.encode() not in stored


@pytest.mark.parametrize(
    "change",
    [
        {"colour": "=1+1"},
        {"by": "<b>"},
        {"rt_ms": -1},
        {"rt_ms": 3000.1},
        {"rt_ms": "500"},
        {"rt_ms": float("nan")},
        {"correct": True},
    ],
    ids=str,
)
def test_an_impossible_response_is_refused_and_does_not_use_up_the_run(server, change):
    pupil = server.join()
    answers = pupil.answers()
    answers[50]["response"] |= change
    assert send(pupil, json.dumps({"answers": answers})).status_code == 422
    assert not list(server.folder.glob("sub-*"))
    assert pupil.finish().status_code == 200


def send(pupil, content):
    headers = {"Authorization": f"Bearer {pupil.key}"}
    return pupil.server.http.put("/api/runs/ink", content=content, headers=headers)


def test_submissions_of_the_wrong_size_or_round_are_refused(server):
    pupil = server.join()
    assert pupil.finish(answers=pupil.answers()[1:]).status_code == 422
    assert pupil.finish("mixed").status_code == 404
    assert send(pupil, "[" * 60_000).status_code == 422
    assert send(pupil, " " * 64_001).status_code == 413
    assert send(pupil, iter([b" " * 1000] * 65)).status_code == 413
    assert server.view()["finished"] == 0


_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.sampled_from(["response", "onset_ms", "hidden", "early_presses", "other"]), _JSON)
def test_any_value_in_an_answer_is_saved_whole_or_refused(server, field, value):
    pupil = server.join()
    answers = pupil.answers()
    answers[9][field] = value
    status = send(pupil, json.dumps({"answers": answers})).status_code
    assert (status, len(list(server.folder.glob(f"sub-{pupil.id}_*")))) in ((200, 2), (422, 0))


def test_one_student_flooding_does_not_hold_up_others_at_the_same_address(server):
    pest, other = server.join(), server.join()
    assert any(pest.ask("GET", "status").status_code == 429 for _ in range(300))
    assert other.finish().status_code == 200


def test_a_locked_class_keeps_its_students_and_takes_no_more(server):
    pupil = server.join()
    server.teacher("PUT", "locked", {"on": True})
    assert server.ask("POST", "join", "", {"token": "b" * 32}).status_code == 403
    assert pupil.finish().status_code == 200


@pytest.mark.slow
def test_a_late_run_goes_to_its_own_class(server, analyzed):
    late = server.join()
    server.teacher("POST", "classes")
    assert late.ask("GET", "status").json()["over"]
    late.finish().raise_for_status()
    assert (server.view()["joined"], server.view()["finished"]) == (0, 0)
    assert analyzed(late.folder)["stroop"]["n"] == 1


@pytest.mark.slow
def test_the_report_gives_a_true_account_of_two_rounds_and_a_dropped_run(server):
    pupils = [server.join() for _ in range(4)]
    for played in ("ink", "mixed"):
        server.teacher("PUT", f"rounds/{played}")
        for pupil in pupils:
            pupil.finish(played, effect_ms=40 * pupil.number)
    for played in ("ink", "mixed"):
        path = f"rounds/{played}/dropped/{pupils[3].id}"
        server.teacher("PUT", path, {"on": True})
        page = server.teacher("GET", "report.html").text
        server.teacher("PUT", path, {"on": False})
        assert "dropped by the teacher" in page and "Session 3: " in page
        assert "The mixing cost draws on different rounds" in page
        untrue = ("No participant was excluded", "kept in", "sets of settings")
        absent = ("participants.csv", "results.json", "tables/", "Beside this page")
        assert [words for words in (*untrue, *absent) if words in page] == []
