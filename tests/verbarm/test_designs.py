import csv
from dataclasses import replace

import av
import numpy as np
import pytest

import verbarm

DESIGN = """name,command,schema,dir,force,mass,colour,seed,condition
push,push left,,,,,,,=gentle
shove,"Shove, LEFT",,,,,,,rough
heavy,push left,,,,2.5,,,gentle
green,push left,,,,,Green,,gentle
again,push left,,,,,,4,gentle
feather,push,,,high,0.1,,,impossible
ton,,slide,left,,80.5,,,impossible
lift,,lift,,,,,,other
"""


def made(folder, text, **options):
    (folder / "design.csv").write_text(text)
    return verbarm.generate_design(
        folder / "design.csv", folder / "set", **{"video": False, "jobs": 1} | options
    )


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return {each.id: each for each in made(tmp_path_factory.mktemp("design"), DESIGN, seed=11)}


def test_clips_differ_only_in_what_is_listed(clips):
    push, shove, heavy, green, again = (clips[name].recording for name in list(clips)[:5])
    assert push.scene == shove.scene == again.scene
    assert heavy.scene.objects == (replace(push.scene.objects[0], mass=2.5),)
    assert green.scene.objects[0].name == "green box" != push.scene.objects[0].name
    assert np.array_equal(green.object_poses, push.object_poses)  # The random draws are the same too.
    assert not np.array_equal(again.object_poses, push.object_poses)
    assert (clips["shove"].command, clips["shove"].obeyed, clips["shove"].seed) == ("shove left", True, None)


def test_rows_that_fail_or_miss_are_kept_and_flagged(clips):
    flags = {name: " ".join(each.flags) for name, each in clips.items() if each.flags}
    assert list(flags) == ["feather", "ton", "lift"]
    assert flags["feather"] == f"force came out {clips['feather'].features['force']}, not high"
    assert flags["ton"] == "failed: too heavy"
    assert "needs on_stand" in flags["lift"]
    with (clips["push"].folder / "clips.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows if row["flagged"] == "true"] == list(flags)
    assert rows[0]["condition"] == "'=gentle"
    assert list(verbarm.info(clips["push"].folder).flagged) == list(flags)


def test_a_clip_does_not_depend_on_the_other_rows_or_on_how_the_file_was_saved(tmp_path, clips):
    (alone,) = made(tmp_path, "\ufeffStudy 2\r\n\r\nMass;Verb;Clip\r\n2,5;Push left;heavy.mp4\r\n", seed=11)
    path = "recordings/heavy.npz"
    assert (alone.folder / path).read_bytes() == (clips["heavy"].folder / path).read_bytes()


def test_every_movie_opens_on_the_same_picture(tmp_path):
    def first_frame(scenario):
        with av.open(scenario.movie) as movie:
            return next(movie.decode(video=0)).to_ndarray()

    first, second = made(tmp_path, "name,command,mass\na,tap,0.2\nb,shove left,3\n", video=True)
    assert first.movie.name == "a.mp4"
    assert np.array_equal(first_frame(first), first_frame(second))


def test_the_object_is_one_that_suits_every_row(tmp_path):
    scenarios = made(tmp_path, "name,schema,posture\na,slide,grasp\nb,drop,\n")
    assert [(each.object, each.flags) for each in scenarios] == [("cube", [])] * 2


def test_a_column_of_the_users_own_is_kept_and_named(tmp_path, caplog):
    (clip,) = made(tmp_path, "name,command,Remarks\na,tap,for the pilot\n")
    assert clip.design["remarks"] == "for the pilot"
    assert '"remarks" is only kept as a note' in caplog.text


def test_a_changed_design_is_refused(tmp_path):
    for _ in range(2):
        assert len(made(tmp_path, "name,command\na,tap\n")) == 1
    with pytest.raises(verbarm.InputError, match="holds a set with design"):
        made(tmp_path, "name,command,mass\na,tap,2\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("command\npush\n", 'column "name"'),
        ("name,command,mas\na,push,1\n", 'Did you mean "mass"'),
        ("name,command,color,colour\na,push,red,red\n", "two columns"),
        ("name,command\na,push\nA,pull\n", 'row 3: row 2 is called "a"'),
        ("name,command\n../a,push\n", "row 2: a clip's name"),
        ("name,command\n,push\n", "row 2: it has no name"),
        ("name,command,Mass (g)\na,push,300\n", 'Did you mean "mass"'),
        ("name,command,colour\na,push,mauve\n", "row 2.*mauve"),
        ("name,command\na,push\nb,shuv\n", "row 3.*shove"),
        ("name,command,mass\na,,1\n", "row 2: it needs a command"),
        ("name,command,mass\na,push,heavy\n", "row 2.*not a number"),
        ("name,command,mass\na,push,-1\n", "row 2.*mass must be"),
        ("name,command,force\na,push,hi\n", 'row 2.*"high"'),
        ("name,command,x\na,push,50\n", "row 2.*metres"),
        ("name,command,yaw\na,push,90\n", "row 2.*radians"),
        ("name,command,seed\na,push,0.5\n", "row 2.*whole number"),
        ("name,command,object\na,push,mug.obj\n", "row 2.*no such file"),
    ],
)
def test_a_bad_design_is_refused_with_its_row_before_anything_is_written(tmp_path, text, message):
    with pytest.raises(verbarm.InputError, match=message):
        made(tmp_path, text)
    assert not (tmp_path / "set").exists()
