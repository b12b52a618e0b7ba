import pytest

from strooplab.cli.actions.studies import OpenedStudies, new_folder, typed_path
from strooplab.stimuli.errors import StrooplabError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folders_protocol_is_found_and_remembered(tmp_path, encoding):
    (folder := tmp_path / "étude 1").mkdir()
    (folder / "a.toml").write_text('[[step]]\nkind = "block"\n', encoding=encoding)
    (folder / "plan.toml").write_text("by = 'arm'\n")
    study = OpenedStudies(tmp_path / "list").open(typed_path(f' "{folder}" '))
    assert (study.name, study.data) == ("a", folder / "data")
    studies = OpenedStudies(tmp_path / "list")
    assert studies.find(study.key) == studies.open(folder / "a.toml") == study
    assert studies.all() == [study]
    with pytest.raises(StrooplabError, match="is not in"):
        study.inside("../list")
    studies.forget(study)
    assert studies.all() == []
    assert study.protocol.exists()


@pytest.mark.parametrize("name", ["", "../up", "a/b", "CON", "dot.", "x" * 61, "taken"])
def test_a_new_study_needs_a_plain_and_free_name(tmp_path, name):
    (new_folder(tmp_path, "taken") / "file").touch()
    with pytest.raises(StrooplabError):
        new_folder(tmp_path, name)
