from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logsumexp, softmax
from sklearn.frozen import FrozenEstimator

from hybridlab.models import CRF, SiteClassifier, make_model
from hybridlab.models.crf import (
    climb_compatibilities,
    fit_compatibilities,
    neighbour_counts,
    pseudo_likelihood,
)
from hybridlab.sites import VOID, Sites

RNG = np.random.default_rng(0)
U = np.array([[1.0, -0.5, 0.2], [-0.5, 0.6, -1.0], [0.2, -1.0, 0.3]])
EDGES = np.array([[0, 1], [2, 1], [2, 3], [3, 0]])
UNARY = np.log(RNG.dirichlet(np.ones(3), 4))


def score(labels, u=U, gamma=0.7, unary=UNARY, edges=EDGES):
    """The exponent of equation 3."""
    labels = np.asarray(labels)
    return u[*labels[edges].T].sum() + gamma * unary[range(len(labels)), labels].sum()


def test_equation_13_is_the_sum_of_the_joints_conditionals():
    labels = np.array([0, 2, 1, 1])
    exact = [
        score(labels) - logsumexp([score(np.where(np.arange(4) == i, c, labels)) for c in range(3)])
        for i in range(4)
    ]
    value, _, _ = pseudo_likelihood(U, 0.7, UNARY, neighbour_counts(EDGES, labels, 3), labels)
    assert value == pytest.approx(np.mean(exact))


def test_a_missing_neighbour_is_not_counted():
    counts = neighbour_counts(EDGES, np.array([0, VOID, 2, 2]), 3)
    np.testing.assert_array_equal(counts, [[0, 0, 1], [1, 0, 1], [0, 0, 1], [1, 0, 1]])


def test_gradient_matches_finite_differences():
    data = UNARY, RNG.integers(4, size=(4, 3)), np.array([0, 2, 1, 1])
    _, du, dgamma = pseudo_likelihood(U, 0.7, *data)
    numerical = approx_fprime(
        np.append(U, 0.7), lambda x: pseudo_likelihood(x[:9].reshape(3, 3), x[9], *data)[0], 1e-7
    )
    np.testing.assert_allclose(np.append(du, dgamma), numerical, atol=1e-5)


def test_planted_parameters_are_recovered():
    rng = np.random.default_rng(1)
    unary, counts = rng.normal(size=(30_000, 3)), rng.integers(3, size=(30_000, 3))
    labels = (counts @ U + 0.7 * unary + rng.gumbel(size=unary.shape)).argmax(axis=1)
    u, gamma = fit_compatibilities(unary, counts, labels, penalty=1e-6)
    np.testing.assert_allclose(u - u.mean(), U - U.mean(), atol=0.05)
    assert gamma == pytest.approx(0.7, abs=0.03)


def test_gradient_ascent_ends_at_the_maximum():
    rng = np.random.default_rng(1)
    unary, counts = rng.normal(size=(2000, 3)), rng.integers(3, size=(2000, 3))
    labels = (counts @ U + 0.7 * unary + rng.gumbel(size=unary.shape)).argmax(axis=1)
    best, best_gamma = fit_compatibilities(unary, counts, labels, penalty=0)
    u, gamma = climb_compatibilities(unary, counts, labels, 1, 3000, 0.3)
    np.testing.assert_allclose(u - u.mean(), best - best.mean(), atol=0.01)
    assert gamma == pytest.approx(best_gamma, abs=0.01)


def test_the_ascent_starts_from_a_potts_table():
    data = UNARY, RNG.integers(4, size=(4, 3)), np.array([0, 2, 1, 1])
    _, du, dgamma = pseudo_likelihood(2 * np.eye(3), 1, *data)
    u, gamma = climb_compatibilities(*data, 2, 1, 0.1)
    np.testing.assert_allclose(u, 2 * np.eye(3) + 0.05 * (du + du.T), atol=1e-6)
    assert gamma == pytest.approx(1 + 0.1 * dgamma)


@pytest.mark.parametrize("rows", [[0, 1, 4, 5], [0, 5]], ids=["scribbles", "lines"])
def test_by_default_u_stays_small_when_no_two_classes_touch(toy, rows):
    images, labels = toy[2], [np.where(np.isin(np.arange(60) // 10, rows), y, VOID) for y in toy[3]]
    base = FrozenEstimator(SiteClassifier(4, random_state=0).fit(images, labels))
    usual, at_maximum = (CRF(base, penalty=p).fit(images, labels) for p in (None, 0))
    assert 1 < np.ptp(usual.compatibility_) < 3 < np.ptp(at_maximum.compatibility_)


def test_classes_that_never_touch_leave_u_finite():
    labels = np.arange(300) % 3
    u, _ = fit_compatibilities(np.zeros((300, 3)), 5 * np.eye(3)[labels], labels, penalty=0.01)
    assert 0.5 < u[0, 0] - u[0, 1] < 3


@pytest.mark.parametrize("method", ["model3", "crf"], ids=["equation_3", "equation_14"])
def test_the_field_is_exact_on_a_tree(toy, method):
    images, labels, _, _ = toy
    crf = make_model(method, 4, random_state=0).set_params(smoothing=0.8).fit(images, labels)
    tree = Sites(RNG.normal(size=(4, 3)), np.zeros(4, int), np.zeros((4, 2)), EDGES[:3])
    unary = np.log(crf.base_.predict_proba([tree])[0] + 1e-6)
    states = np.array(list(product(range(4), repeat=4)))
    p = softmax([score(s, 0.8 * crf.compatibility_, crf.gamma_, unary, EDGES[:3]) for s in states])
    exact = np.einsum("s,sil->il", p, np.eye(4)[states])
    np.testing.assert_allclose(crf.predict_proba([tree])[0], exact, atol=1e-5)


def test_a_frozen_base_gives_the_same_crf(toy):
    images, labels, test, _ = toy
    base = SiteClassifier(4, random_state=0)
    fresh = CRF(base).fit(images, labels)
    assert not hasattr(base, "mlp_")
    reused = CRF(FrozenEstimator(base.fit(images, labels))).fit(images, labels)
    np.testing.assert_array_equal(fresh.predict_proba(test), reused.predict_proba(test))
