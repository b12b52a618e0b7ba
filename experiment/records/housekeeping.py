"""Changes to a study between sessions: notes, and the removal of someone who withdraws."""

from contextlib import ExitStack, suppress
from pathlib import Path

from ...stimuli.errors import StrooplabError
from .disk import lock_session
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
    """Delete every file of this participant, unless one of their sessions is running."""
    sessions = {file.session for file in study.files if file.participant == participant}
    with ExitStack() as held:
        locks = []
        for session in sessions:
            locks.append(lock := lock_session(study.folder, participant, session))
            held.callback(lock.release)
        study.note_withdrawal(participant)
        for path in study.files_of(participant):
            path.unlink()
    for lock in locks:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
