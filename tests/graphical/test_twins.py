"""Every tuned kernel against its plain twin, on ordinary and on extreme input."""

import numpy as np
import pytest

from hybridlab.graphical import Factor, MarkovNetwork, grid_edges, pairwise_beliefs
from hybridlab.graphical._kernels.pairwise import is_safe
from hybridlab.graphical.inference import belief, constraints, gibbs
from hybridlab.graphical.inference.factor_graph import LogModel

seeds = pytest.mark.parametrize("seed", range(40))


def random_model(rng, spread, zeros):
    """Five variables in a loopy graph. The state of all zeros is always possible."""
    sizes = rng.integers(2, 5, 5)
    scopes = [tuple(rng.permutation(5)[: rng.integers(2, 4)].tolist()) for _ in range(5)]
    tables = []
    for scope in scopes:
        table = rng.uniform(-spread, spread, sizes[list(scope)])
        table.flat[1:] += np.where(rng.random(table.size - 1) < zeros, -np.inf, 0)
        tables.append(table)
    return LogModel([rng.uniform(-spread, spread, size) for size in sizes], scopes, tables)


def as_network(model):
    factors = [Factor([i], np.exp(scores)) for i, scores in enumerate(model.unary)]
    return MarkovNetwork(factors + list(map(Factor, model.scopes, map(np.exp, model.tables))))


@seeds
def test_the_pairwise_kernel_up_to_the_edge_of_safety(seed):
    rng = np.random.default_rng(seed)
    n_labels, spread = rng.choice([2, 3, 21]), rng.choice([1, 10, 19.99])
    pairwise = spread * rng.permutation(np.linspace(0, 1, n_labels**2)).reshape(n_labels, -1)
    if seed % 2:
        pairwise = spread * np.eye(n_labels)
    degree = min(90, int(650 / (spread + np.log(n_labels))) - 2)  # the most that is safe
    spokes = np.column_stack([np.zeros(degree, int), 1 + np.arange(degree)])
    edges = rng.permuted(np.vstack([spokes, 1 + grid_edges(1, degree)]), axis=1)
    unary = rng.normal(0, rng.choice([1, 30, 300]), (degree + 1, n_labels))
    unary[:, 1:][rng.random((degree + 1, n_labels - 1)) < 0.1] = -np.inf
    damping = rng.choice([0, 0, 1e-6, 0.3, 0.5, 0.99])
    assert is_safe(pairwise, edges)
    fast = pairwise_beliefs(unary, pairwise, edges, max_rounds=6, damping=damping, tol=0)
    plain = belief.plain_pairwise_beliefs(unary, pairwise, edges, 6, damping)
    np.testing.assert_allclose(fast.marginals, plain, atol=1e-4, equal_nan=False)
    assert np.isfinite(fast.residuals).all()


@seeds
def test_the_general_kernel(seed):
    rng = np.random.default_rng(seed)
    model = random_model(rng, rng.choice([1, 30, 700]), rng.choice([0, 0.3]))
    damping = rng.choice([0, 0.5])
    fast = belief.propagate(model, 4, damping, 0, "parallel").marginals
    for found, plain in zip(fast, belief.plain_beliefs(model, 4, damping), strict=True):
        np.testing.assert_allclose(found, plain, atol=1e-9, equal_nan=False)


@pytest.mark.parametrize("spread", [21, 1e3, 1e6])
def test_pairwise_scores_beyond_the_fast_kernel(spread):
    rng = np.random.default_rng(0)
    unary, pairwise, edges = rng.normal(size=(6, 3)), spread * np.eye(3), grid_edges(2, 3)
    model = LogModel(list(unary), list(map(tuple, edges)), [pairwise] * len(edges))
    fast = pairwise_beliefs(unary, pairwise, edges, max_rounds=4, tol=0).marginals
    np.testing.assert_allclose(fast, belief.plain_beliefs(model, 4, 0.5), atol=1e-8)


@seeds
def test_the_gibbs_kernel_makes_the_same_draws(seed):
    rng = np.random.default_rng(seed)
    model = random_model(rng, rng.choice([1, 1, 30, 700]), rng.choice([0, 0.3]))
    settings = {"n_sweeps": 15, "burn_in": 0, "n_chains": 1, "random_state": seed}
    chains = as_network(model).gibbs(initial=dict.fromkeys(range(5), 0), **settings)

    stream = np.random.default_rng(np.random.default_rng(seed).integers(2**63))
    groups = constraints.tied_groups(constraints.support(model))
    state = np.zeros(5, dtype=int)
    for sample in chains.samples[0]:
        gibbs.plain_sweep(model, range(5), state, stream)
        for g, n_options in enumerate(groups.n_options):
            part = slice(*groups.first_member[g : g + 2])
            options = groups.options[:n_options, part]
            gibbs.plain_joint_move(model, groups.members[part], options, state, stream)
        np.testing.assert_array_equal(sample, state)


@seeds
@pytest.mark.filterwarnings("error")
def test_extreme_factors_give_a_distribution_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    network = as_network(random_model(rng, rng.choice([5, 30, 700]), rng.choice([0, 0.3])))
    exact = network.marginals()
    for method in "exact", "bp", "gibbs":
        try:
            found = network.marginals(method=method, random_state=seed)
        except ValueError as error:
            assert "not mixed" in str(error) or "not converged" in str(error)
            continue
        for i, p in found.items():
            assert p.min() >= 0 and p.sum() == pytest.approx(1)
            if method == "gibbs":
                np.testing.assert_allclose(p, exact[i], atol=0.05)
