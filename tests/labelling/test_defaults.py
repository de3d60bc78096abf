"""With no options, a labelling is right or the input is refused, and no one's file is lost."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from hybridlab import VOID, Labeller
from hybridlab.cli import main
from hybridlab.datasets import load_folder, make_scenes
from hybridlab.experiments import compare, split_indices
from hybridlab.images import Encoder, read_image
from hybridlab.models import MarginalCRF
from hybridlab.widgets import ScribblePainter

COLOURS = np.array([[120, 80, 30], [30, 200, 40], [220, 220, 90]])
STRIPES = np.repeat([0, 1, 2], 32) * np.ones((64, 1), int)
QUICK = "--size 96 --jobs 1"


def photo(mask, seed=0):
    noise = np.random.default_rng(seed).normal(0, 6, (*mask.shape, 3))
    return (COLOURS[mask] + noise).clip(0, 255).astype(np.uint8)


def make_folder(root, classes, masks, truth=STRIPES, suffix=""):
    for part in "images", "labels":
        Path(root, part).mkdir(parents=True)
    Path(root, "classes.txt").write_text(classes)
    for i, mask in enumerate(masks):
        Image.fromarray(photo(truth, i)).save(f"{root}/images/p{i}.png")
        picture = mask if isinstance(mask, Image.Image) else Image.fromarray(np.uint8(mask))
        picture.save(f"{root}/labels/p{i}{suffix}.png")
    return root


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    return lambda command: (main(shlex.split(command)), *capsys.readouterr())


@pytest.mark.parametrize("options", [{}, {"method": "model3"}, {"method": "classifier"}])
def test_one_picture_does_not_teach_position(options):
    labeller = Labeller(size=96, random_state=0, **options).fit([photo(STRIPES)], [STRIPES])
    assert labeller.method == options.get("method", "context")
    assert "position" not in labeller.encoder_.cues
    assert labeller.score([photo(2 - STRIPES)], [2 - STRIPES]) > 0.85


@pytest.mark.parametrize(
    ("classes", "numbers", "void"),
    [
        ("soil\nleaf\nstem", [1, 2, 3], "--void 0"),
        ("Pixel Value, Class\n10, soil\n20, leaf\n255, stem", [10, 20, 255], ""),
        ("soil\nleaf", [0, 255, 255], ""),
        ("0 soil\n1 leaf", [0, 255, 255], ""),
    ],
)
@pytest.mark.parametrize("suffix", ["", "_mask"])
def test_a_model_remembers_how_its_masks_were_numbered(run, classes, numbers, void, suffix):
    make_folder("f", classes, [np.array(numbers)[STRIPES]], suffix=suffix)
    assert run(f"train f --out m {QUICK} {void}")[::2] == (0, "")
    assert Labeller.load("m").method == "context"
    assert json.loads(run("evaluate m f --json")[1])["pixel_accuracy"] > 0.95

    Image.fromarray(photo(STRIPES, 9)).save("f/images/p9.png")
    assert run("label m f/images/p9.png --out f/labels")[0] == 0
    painted, labelled = load_folder("f", void=void.split()[1:]).masks
    assert (painted == labelled).mean() > 0.95
    assert run("label m f/images/p9.png --out elsewhere")[0] == 0
    assert set(np.unique(Image.open("elsewhere/p9.png"))) == set(numbers)


def test_a_remembered_void_does_not_overrule_a_folder(run):
    make_folder("f", "soil\nleaf\nstem", [STRIPES + 1])
    run(f"train f --out m {QUICK} --void 0")
    make_folder("bare", "soil\nleaf\nstem", [STRIPES])
    make_folder("numbered", "0 soil\n1 leaf\n2 stem", [STRIPES])
    make_folder("no-stem", "soil\nleaf\nstem", [STRIPES % 2 + 1], STRIPES % 2)
    assert "also make sense without" in run("evaluate m bare")[2]
    for folder in "bare --void 255", "numbered", "no-stem":
        found = json.loads(run(f"evaluate m {folder} --json")[1])
        assert found["pixel_accuracy"] > 0.95 and found["labelled_pixels"] == STRIPES.size


def test_labels_take_the_numbers_of_the_folder_that_they_join(run):
    Labeller(size=96).fit([photo(STRIPES)], [STRIPES], ["soil", "leaf", "stem"]).save("m")
    make_folder("f", "stem\nleaf\nsoil", [2 - STRIPES])
    Image.fromarray(photo(STRIPES, 9)).save("f/images/p9.png")
    assert run("label m f/images/p9.png --out f/labels")[0] == 0
    assert (load_folder("f").masks[1] == 2 - STRIPES).mean() > 0.95


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "1", "quantised"])
def test_black_and_white_are_two_classes(mode):
    mask = Image.fromarray(np.uint8(255 * (STRIPES == 1)))
    other = mask.convert("RGB").quantize() if mode == "quantised" else mask.convert(mode)
    for found in load_folder(make_folder("f", "road\ncrack", [mask, other])).masks:
        np.testing.assert_array_equal(found, STRIPES == 1)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA"])
def test_class_numbers_in_several_channels(mode):
    mask = Image.fromarray(np.uint8(STRIPES == 1)).convert(mode)
    data = load_folder(make_folder("f", "128 0 0 road\n0 128 0 crack", [mask]))
    np.testing.assert_array_equal(data.masks[0], STRIPES == 1)


@pytest.mark.parametrize("beside", ["nothing", "grey", "quantised"])
def test_a_quantised_mask_is_refused(beside):
    def quantised(colour):
        return Image.fromarray(np.uint8([[9, 9, 9], colour])[STRIPES % 2]).quantize()

    others = {"nothing": [], "grey": [STRIPES % 2], "quantised": [quantised([128, 0, 0])]}
    make_folder("f", "bg\ncat\ndog", [quantised([0, 128, 0]), *others[beside]])
    with pytest.raises(ValueError, match="To read masks by colour"):
        load_folder("f")


@pytest.mark.parametrize(
    ("classes", "numbers", "void"),
    [
        ("Pixel Value, Class\n0, a\n1, b\n2, c", [0, 1, 2], None),
        ("c,2\na,0\nb,1", [0, 1, 2], None),
        ("name;id\nb;2\na;1\nc;7", [1, 2, 7], None),
        ('"value","class"\n"1","a"\n"2.0","b"\n"3","c"', [1, 2, 3], None),
        ("1-a\n2-b\n3-c\n255-ignore", [1, 2, 3], None),
        ("[classes]\nb (1)\na (0)\nc (2)", [0, 1, 2], None),
        ("1: a\n2: b\n3: c", [1, 2, 3], None),
        ("0 unlabelled\n1 a\n2 b\n3 c", [1, 2, 3], 0),
    ],
)
def test_classes_are_numbered_as_listed(classes, numbers, void):
    data = load_folder(make_folder("f", classes, [np.array(numbers)[STRIPES]]), void=void)
    assert data.classes == ("a", "b", "c")
    np.testing.assert_array_equal(data.masks[0], STRIPES)


def test_a_quantised_mask_of_every_class_is_refused():
    colours = np.uint8([[255, 255, 255], [255, 0, 0], [0, 255, 0]])
    with pytest.raises(ValueError, match="may have been renumbered"):
        load_folder(make_folder("f", "a\nb\nc", [Image.fromarray(colours[STRIPES]).quantize()]))


def test_a_number_may_be_part_of_a_name():
    classes = ("grade 1", "grade 2", "grade 3")
    assert load_folder(make_folder("f", "\n".join(classes), [STRIPES])).classes == classes


@pytest.mark.parametrize("suffix", ["_mask", "_Simple Segmentation", "-GT", ".jpg"])
def test_masks_with_a_suffix_are_paired(suffix):
    data = load_folder(make_folder("f", "a\nb\nc", [STRIPES, 2 - STRIPES], suffix=suffix))
    np.testing.assert_array_equal(data.masks, [STRIPES, 2 - STRIPES])


@pytest.mark.parametrize("suffix", ["0", "_1"])
def test_a_number_is_no_suffix(suffix):
    with pytest.raises(ValueError, match="has no image"):
        load_folder(make_folder("f", "a\nb\nc", [STRIPES], suffix=suffix))


@pytest.mark.parametrize("hot", [0, 65535, 40000])
@pytest.mark.parametrize("span", [(0, 4096), (0, 256), (29000, 29500), (32768, 36864)])
def test_few_bits_in_sixteen_are_refused(span, hot):
    values = np.random.default_rng(0).integers(*span, size=(64, 96), dtype=np.uint16)
    values[0, 0] = hot
    Image.fromarray(values).save("a.png")
    with pytest.raises(ValueError, match="nearly black.*Scale"):
        read_image("a.png")


@pytest.mark.parametrize("layout", [{"tile": (16, 16)}, {"rowsperstrip": 8}])
def test_a_tiff_that_is_cut_short_is_refused(layout):
    tifffile.imwrite("a.tif", photo(STRIPES), **layout)
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:-5000])
    with pytest.raises(ValueError, match="damaged: it is cut short"):
        read_image("a.tif")


def test_a_thin_class_is_learned_or_refused():
    mask = np.zeros((64, 96), int)
    mask[:, 20::25] = 2
    labeller = Labeller(size=96, random_state=0).fit([photo(mask)], [mask])
    assert labeller.evaluate([photo(mask, 1)], [mask]).class_accuracy[2] > 0.5
    with pytest.raises(ValueError, match="class 2.*vanishes at size 32"):
        Labeller(size=32).fit([photo(mask)], [mask])


@pytest.mark.parametrize("shape", [(64, 96), (64, 64), (213, 320)])
def test_nothing_to_go_on_gives_no_confidence(shape):
    grey, mask = np.full((*shape, 3), 128, np.uint8), np.zeros(shape, int)
    mask[:, shape[1] // 2 :] = 1
    labeller = Labeller(size=shape[1], random_state=0).fit([grey], [mask])
    assert labeller.label(grey)[1].mean() < 0.6
    assert labeller.predict_proba([grey])[0].max(axis=2).mean() < 0.6


def test_one_image_trains_the_marginal_crf_to_the_end():
    (sites,) = Encoder(90, n_words=20, random_state=0).fit_transform([photo(STRIPES)])
    model = MarginalCRF(9, random_state=0).fit([sites], [sites.site_labels(STRIPES)])
    assert model.predict_proba([sites])[0][:, 3:].sum(axis=1).mean() < 0.02


def test_the_painter_opens_three_hundred_pictures():
    make_folder("f", "a\nb\nc", [STRIPES[:8]] * 300, STRIPES[:8])
    painter = ScribblePainter("f")
    painter.strokes = [{"image": 299, "label": 0, "radius": 3, "points": [[9, 9]]}]
    assert [path.name for path in painter.save()] == ["p99.png"]  # the last by name


@pytest.mark.filterwarnings("error")
def test_compare_reduces_large_pictures_and_does_without_position():
    scenes = make_scenes(4)
    images, masks = (
        [x.repeat(3, 0).repeat(3, 1) for x in xs] for xs in (scenes.images, scenes.masks)
    )
    record = compare({"ours": "classifier"}, replace(scenes, images=images, masks=masks), splits=1)
    assert np.sum(record["runs"][0]["confusion"]) < 2 * 320 * 214
    assert "position" not in record["runs"][0]["encoder"]["cues"]


def test_a_log_gets_no_progress_bars(run):
    status, _, log = run("reproduce examples --quick --jobs 1")
    assert status == 0 and "\r" not in log and log.count("\n") < 10


def test_copies_of_a_picture_stay_on_one_side():
    twice = make_scenes(5).subset([0, 1, 2, 3, 4] * 2)
    blank = np.full_like(twice.masks[0], VOID)
    twice = replace(twice, names=list("abcdefghij"), masks=[blank, *twice.masks[1:]])
    for split in range(5):
        parts = split_indices(twice, split)
        assert sorted(np.concatenate(parts)) == list(range(10))
        assert sum(len(set(part % 5)) for part in parts) == 5


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (f"train f --out thesis.tex {QUICK}", "thesis.tex"),
        ("evaluate m f --plot holiday.png", "holiday.png"),
        ("export table1 --out .", "table1.tex"),
    ],
)
def test_only_our_own_unedited_file_is_replaced(run, command, file):
    Labeller(size=96).fit_folder(make_folder("f", "a\nb\nc", [STRIPES])).save("m")
    assert run(command)[0] == run(command)[0] == 0
    Path(file).write_text("years of work")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    status, _, error = run(command)
    assert status == 1 and file in error and "--force" in error
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before
    assert run(f"{command} --force")[0] == 0 and Path(file).read_bytes() != b"years of work"


def test_a_full_disk_leaves_the_earlier_file_whole(run):
    resource = pytest.importorskip("resource")  # Windows has none
    run("export table1 --out out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        status, _, error = run("export table1 --out out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1 and "table1.md" in error
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_files_of_an_earlier_run_do_not_stay(run):
    Labeller(size=96).fit_folder(make_folder("f", "a\nb\nc", [STRIPES] * 4)).save("m")
    run("label m f/images --out out --confidence")
    run("label m f/images/p0.png --out out")
    assert sorted(path.stem for path in Path("out/confidence").iterdir()) == ["p1", "p2", "p3"]

    compare = "compare f --model classifier --splits 2 --jobs 1"
    run(f"{compare} --out fresh")
    run(f"{compare} --out used --keep 0.2")
    fresh, with_keep = ({path.name for path in Path(f).iterdir()} for f in ("fresh", "used"))
    edited = min(with_keep - fresh)
    Path("used", edited).write_text("mine")
    assert run(f"{compare} --out used")[0] == 0
    assert {path.name for path in Path("used").iterdir()} == fresh | {edited}
