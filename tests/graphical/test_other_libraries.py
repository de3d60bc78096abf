"""Files that pgmpy and pyAgrum write are read rightly or refused, and they read ours."""

from importlib.resources import files

import numpy as np
import pytest

from hybridlab.graphical import BayesianNetwork, read_bif, read_uai, write_bif, write_uai

gum = pytest.importorskip("pyagrum")
readwrite = pytest.importorskip("pgmpy.readwrite")

PARENTS = {"grass": ["rain", "hose"], "shoes": ["grass"]}
STATES = {
    "rain": ["yes", "no"],
    "hose": ["off", "low", "high"],
    "grass": ["wet", "damp", "dry", "dead"],
    "shoes": ["clean", "muddy"],
}


def lawn(states=STATES):
    rng, tables = np.random.default_rng(0), {}
    for name, own in states.items():
        shape = [len(states[parent]) for parent in PARENTS.get(name, [])]
        tables[name] = rng.dirichlet(np.ones(len(own)), shape)
    return BayesianNetwork(PARENTS, tables, states=states)


def assert_same(found, expected):
    assert found.states == expected.states
    order = list(expected.variables)
    np.testing.assert_allclose(found.joint(order).values, expected.joint(order).values, atol=1e-5)


def pgmpy_model(path):
    reader = readwrite.BIFReader if path.suffix == ".bif" else readwrite.XMLBIFReader
    return reader(str(path)).get_model()


@pytest.mark.parametrize("ending", ["bif", "bifxml"])
def test_through_pyagrum(tmp_path, ending):
    write_bif(lawn(), tmp_path / f"ours.{ending}")
    theirs = gum.loadBN(str(tmp_path / f"ours.{ending}"))
    posterior = gum.getPosterior(theirs, evs={"shoes": "muddy"}, target="hose").toarray()
    np.testing.assert_allclose(posterior, lawn().marginals({"shoes": "muddy"})["hose"], atol=1e-5)
    gum.saveBN(theirs, str(tmp_path / f"theirs.{ending}"))
    assert_same(read_bif(tmp_path / f"theirs.{ending}"), lawn())


@pytest.mark.parametrize("ending", ["bif", "xmlbif"])
def test_through_pgmpy(tmp_path, ending):
    write_bif(lawn(), tmp_path / f"ours.{ending}")
    theirs = pgmpy_model(tmp_path / f"ours.{ending}")
    case = {"rain": "no", "hose": "high", "grass": "damp"}
    assert theirs.get_cpds("grass").get_value(**case) == pytest.approx(lawn().tables["grass"](case))
    writer = readwrite.BIFWriter if ending == "bif" else readwrite.XMLBIFWriter
    writer(theirs).write(str(tmp_path / f"theirs.{ending}"))
    assert_same(read_bif(tmp_path / f"theirs.{ending}"), lawn())


def test_uai_in_their_own_orders_is_refused(tmp_path):
    write_bif(lawn(), tmp_path / "ours.bif")
    path = str(tmp_path / "theirs.uai")
    readwrite.UAIWriter(pgmpy_model(tmp_path / "ours.bif")).write(path)
    with pytest.raises(ValueError, match="sums to .* as pgmpy writes"):
        read_uai(path)
    gum.saveBN(gum.loadBN(str(tmp_path / "ours.bif")), path)
    with pytest.raises(ValueError, match="pyAgrum's comments"):
        read_uai(path)
    gum.saveMRF(gum.fastMRF("a--b[3]--c;c--d"), path)
    with pytest.raises(ValueError, match="pyAgrum's comments"):
        read_uai(path)


def test_pyagrums_uai_is_read_where_the_order_is_the_same(tmp_path):
    theirs = gum.fastBN("a->b[3]->c")
    gum.saveBN(theirs, str(tmp_path / "chain.uai"))
    expected = gum.getPosterior(theirs, target="c").toarray()
    np.testing.assert_allclose(read_uai(tmp_path / "chain.uai").marginals()[2], expected, atol=1e-5)


@pytest.mark.parametrize("name", ["a.bif", "a.bif.gz", "a.xmlbif", "a.xml.gz"])
def test_awkward_names_come_back(tmp_path, name):
    odd = {
        "rain": ["(0, 18]", "(18, 99]"],
        "hose": ["a b", "{c};", "<é> // &"],
        "shoes": ["|", "x"],
    }
    write_bif(lawn(STATES | odd), tmp_path / name)
    assert_same(read_bif(tmp_path / name), lawn(STATES | odd))


def test_intervals_and_free_text(tmp_path):
    (tmp_path / "a.bif").write_text(
        "Ages, from the survey; see the report.\nnetwork ages { }\n"
        "variable age { type discrete [ 2 ] { (0, 18], (18, 99] }; }\n"
        "The next variable is the outcome\nvariable ill { type discrete [ 2 ] { y, n }; }\n"
        "probability ( age ) { table 0.2, 0.8; }\n"
        "probability ( ill | age ) { ((0, 18]) 0.1, 0.9; ((18, 99]) 0.3, 0.7; }\nThe end"
    )
    assert read_bif(tmp_path / "a.bif").marginals({"age": "(18, 99]"})["ill"]["y"] == pytest.approx(
        0.3
    )


@pytest.mark.parametrize("write", [write_bif, write_uai])
def test_only_our_own_file_is_replaced(tmp_path, write):
    path = tmp_path / "network"
    write(lawn(), path)
    write(lawn(), path)
    path.write_text("mine")
    with pytest.raises(ValueError, match="force=True"):
        write(lawn(), path)
    assert path.read_text() == "mine"
    write(lawn(), path, force=True)
    assert path.read_text() != "mine"


def test_gibbs_on_hailfinder_is_refused():
    network = read_bif(files("pgmpy") / "utils/example_models/hailfinder.bif.gz")
    assert network.marginals()["CompPlFcst"] == pytest.approx([0.406, 0.358, 0.236], abs=1e-3)
    with pytest.raises(ValueError, match="have not mixed"):
        network.marginals(method="gibbs", random_state=0)
