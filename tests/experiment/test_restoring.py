"""A study after damage, a slip of the hand or an upgrade: each remedy that is named must work."""

import re
import shutil

import h5py
import pypdfium2 as pdfium
import pytest
from rooms import analysed, make_room, sit
from test_released_studies import unpack

from adgaze.analysis.study.sessions import faults_in_files, find_participants
from adgaze.cli import rooms as commands
from adgaze.configs.rig import load_rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.experiment.rooms.backup import back_up
from adgaze.experiment.rooms.merge import merge
from adgaze.experiment.rooms.renaming import rename
from adgaze.experiment.session.ledger import read_ledger
from adgaze.experiment.session.plan import prepare_blocks
from adgaze.stimuli.catalogue import Catalogue
from adgaze.studio.regions.contents import asked_issues


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    world = tmp_path_factory.mktemp("world")
    (world / "drive").mkdir()
    lab = make_room(world / "lab", '[backup]\nfolder = "../drive"')
    sit(lab, "P1", 1)
    sit(lab, "P2", 2)
    rename(lab, "P2", "Q2")
    back_up(lab)
    return world


@pytest.fixture
def lab(backed_up, tmp_path):
    return shutil.copytree(backed_up, tmp_path / "world") / "lab"


def spoil_gaze(path):
    with h5py.File(path) as file:
        chunk = file["gaze/x_px"].id.get_chunk_info(0)
    with path.open("r+b") as file:
        file.seek(chunk.byte_offset)
        file.write(bytes(chunk.size))


def test_the_backup_restores_a_damaged_ledger_entry_with_its_changed_id(lab):
    before = read_ledger(load_study(lab))
    (lab / "sessions/ledger/Q2.json").write_text("")
    assert merge(lab, lab.parent / "drive/lab").updated == ["Q2"]
    assert read_ledger(load_study(lab)) == before
    assert analysed(lab) == ({"P1": 1, "Q2": 2}, [])


def test_a_namesake_in_another_room_does_not_replace_a_damaged_entry(lab):
    other = make_room(lab.with_name("other"))
    sit(other, "P1", 3)
    (lab / "sessions/ledger/P1.json").write_text("")
    with pytest.raises(UserError, match=r"P1\.json is damaged"):
        merge(lab, other)


def test_damage_is_found_and_after_a_restore_the_whole_file_is_named(lab, capsys):
    study = load_study(lab)
    assert not faults_in_files(study)
    spoil_gaze(lab / "sessions/P1.h5")
    (lab / "sessions/P2.h5").unlink()
    damaged, missing = faults_in_files(study)
    assert "P1.h5 is damaged" in damaged and "Q2 is in the ledger" in missing
    commands.backup(lab)
    assert damaged in (said := capsys.readouterr().out) and "verified" not in said
    (lab / "sessions/Q2.h5").write_bytes(b"cut off")
    merge(lab, lab.parent / "drive/lab")
    unreadable, copy = find_participants(study)[1]
    assert unreadable.endswith("No part of the session of Q2 is missing: it is in Q2.2.h5.")
    assert copy == "P1.h5 is a damaged copy of P1.2.h5, which counts once. Keep P1.2.h5."


def test_merging_the_wrong_folder_names_the_right_one(lab):
    backup = lab.parent / "drive" / "lab"
    for wrong in (backup.parent, backup / "sessions"):
        with pytest.raises(UserError, match=f"These have one:\n  {re.escape(str(backup))}$"):
            merge(lab, wrong)
    with pytest.raises(UserError, match="is a backup. Name the study first"):
        merge(backup, lab)


def test_a_released_study_has_nothing_new_for_its_copy_and_hints_at_simulated_ids(tmp_path):
    folder = unpack("magazine", tmp_path) / "study"
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert not merge(folder, copy).updated
    with pytest.raises(UserError, match="P01 is among the simulated"):
        rename(folder, "P01", "Q1")


def test_a_released_magazine_goes_on_after_pages_are_inserted_and_marked(tmp_path):
    folder = unpack("magazine", tmp_path) / "study"
    marks, pdf = folder / "regions.toml", folder / "stimuli/magazine/daylight.pdf"
    study, rig = load_study(folder, simulated=True), load_rig(folder / "rig.toml")
    assert asked_issues(Catalogue(study))

    def moved(page):
        return f"daylight-p{int(page[1]) + 2}"

    marks.write_text(re.sub(r"daylight-p(\d+)", moved, marks.read_text("utf-8")), "utf-8")
    issue = pdfium.PdfDocument(pdf.read_bytes())
    for _ in range(2):
        issue.new_page(*issue[0].get_size(), index=1)
    issue.save(pdf)
    prepare_blocks(study, rig, live=False)
    assert not asked_issues(Catalogue(study))
