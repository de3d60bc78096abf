import numpy as np
import pytest

from hybridlab.graphical import Factor, MarkovNetwork

STATES = {"sky": ["clear", "<b>cloudy"], "ground": ["dry", "damp", "wet"]}
PLAIN = Factor(["sky", "ground"], [[6, 3, 1], [1, 2, 7]])
NAMED = Factor(PLAIN.variables, PLAIN.values, states=STATES)
NETWORK = MarkovNetwork([PLAIN], states=STATES)


def test_names_survive_the_algebra():
    assert NAMED({"sky": "clear", "ground": "damp"}) == NAMED({"sky": 0, "ground": 1}) == 3
    assert (PLAIN * NAMED).normalise().states == STATES
    assert NAMED.sum_out("sky").states == NAMED.reduce({"sky": 0}).states
    assert repr(NAMED.sum_out("ground").states) == "{'sky': ['clear', '<b>cloudy']}"
    assert PLAIN.states == {"sky": range(2), "ground": range(3)}


@pytest.mark.parametrize("method", ["exact", "gibbs", "bp"])
def test_every_engine_takes_evidence_by_name(method):
    found = NETWORK.marginals({"ground": "wet"}, method=method, random_state=0)
    np.testing.assert_allclose(found["sky"], [1 / 8, 7 / 8], atol=0.01)


def test_a_best_state_is_named_and_can_be_passed_back():
    best = NETWORK.joint_maximum()
    assert best == {"sky": "<b>cloudy", "ground": "wet"}
    assert NETWORK.log_score(best) == np.log(7)
    np.testing.assert_allclose(NETWORK.conditional("ground", best), [0.1, 0.2, 0.7])
    assert NETWORK.gibbs(initial=best, n_sweeps=1, n_chains=1).initial.tolist() == [[1, 2]]


def test_tables_print_names_as_text():
    for factor in NAMED, NETWORK.factors[0], MarkovNetwork([NAMED]).joint():
        assert "<td>&lt;b&gt;cloudy</td><td>wet</td>" in factor._repr_html_()


def test_the_names_cannot_be_changed_from_outside():
    NETWORK.states["sky"].reverse()
    NAMED.states["sky"].reverse()
    assert NETWORK.states == NAMED.states == STATES


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: NETWORK.marginals({"sky": "Clear"}), r"\['clear', '<b>cloudy'\], not 'Clear'"),
        (lambda: NETWORK.marginals({"sky": True}), "ambiguous"),
        (lambda: Factor("A", [1, 2], states={"A": ["1", "2"]})({"A": 1}), "ambiguous"),
        (lambda: Factor("A", [1, 2], states={"A": {"x", "y"}}), "not a set"),
        (lambda: Factor("A", [1, 2], states={"A": "xy"}), "list of names"),
        (lambda: Factor("A", [1, 2], states={"A": ["x", "x"]}), "different strings"),
        (lambda: Factor("A", [1, 2], states={"A": [1, "x"]}), "different strings"),
        (lambda: Factor("A", [1, 2], states={"A": ["x"]}), "has 2 states, not 1"),
        (lambda: Factor("A", [1, 2], states=["x", "y"]), "must be a dict"),
        (lambda: MarkovNetwork([PLAIN], states={"sea": ["x"]}), "no such variable"),
        (lambda: MarkovNetwork([NAMED], states={"sky": STATES["sky"][::-1]}), "are both"),
    ],
)
def test_bad_names_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
