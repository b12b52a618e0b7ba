"""Changes to a study between sessions: notes, and the removal of someone who withdraws."""

from pathlib import Path

from ...stimuli.errors import StrooplabError
from ..logformat.names import session_mark
from ..logformat.withdrawals import WITHDRAWN, Withdrawal
from .disk import lock_folder, lock_sessions, sync_folder, write_file
from .log import SessionLog, timestamp
from .study import Study


def require_participant(study: Study, participant: str) -> None:
    study.refuse_misnamed(participant)
    if not study.files_of(participant):
        near = "".join(f" Did you mean {other}?" for other in study.lookalikes(participant)[:1])
        raise StrooplabError(
            f"{study.folder}: there is no participant {participant}.{near} `strooplab status` "
            "lists them, and --folder names another folder."
        )


def add_note(folder: Path, participant: str, session: int | None, text: str) -> Path:
    """Add to the notes of a session, by default the participant's latest. Return its file."""
    study = Study(folder)
    require_participant(study, participant)
    session = session or study.next_session(participant) - 1
    # A terminal in another encoding can hand over bytes that are no text.
    text = text.encode(errors="replace").decode()
    with SessionLog.reopen(study, participant, session) as log:
        log.record.setdefault("notes", []).append({"time": timestamp(), "text": text})
        log.save()
    return log.path()


def withdraw(study: Study, participant: str) -> None:
    """Delete every file of this participant, unless one of their sessions is running.

    The withdrawal is noted first, so that whatever a crash leaves is already out of the results.
    """
    with lock_folder(study.folder):
        study.reread()
        sessions = [(participant, f.session) for f in study.files if f.participant == participant]
        records = [*study.records, *study.withdrawn]
        marks = {session_mark(r) for r in records if r["participant"] == participant}
        # A session that is also here under another id is to stay under that one.
        marks -= {session_mark(r) for r in study.records if r["participant"] != participant}
        with lock_sessions(study.folder, sessions):
            study.withdrawals.add(Withdrawal.now(participant, sorted(marks)))
            write_file(study.folder / WITHDRAWN, study.withdrawals.to_bytes())
            for path in study.files_of(participant):
                path.unlink()
            sync_folder(study.folder)
