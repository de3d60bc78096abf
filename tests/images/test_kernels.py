"""Each tuned kernel against its plain twin."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigh_tridiagonal

from hybridlab.images import ncut, quantise, sift, superpixels

pytestmark = pytest.mark.parametrize("seed", range(4))


def test_nearest(seed):
    rng = np.random.default_rng(seed)
    columns, centres = (rng.random(s, np.float32) for s in [(3 + seed, 300), (9, 3 + seed)])
    centres[5] = centres[2]
    found = quantise.kernels.nearest(columns, centres)
    assert_array_equal(found, quantise.plain_nearest(columns, centres))


def test_sift(seed):
    rng = np.random.default_rng(seed)
    length, direction = rng.random((2, 35, 41), np.float32)
    direction = 4 + 8 * direction
    direction[0, :9] = np.arange(4, 13)
    votes = sift.kernels.vote(length, direction)
    assert_allclose(votes, sift.plain_vote(length, direction), atol=1e-5)
    weights = np.maximum(rng.normal(size=(4, sift.PATCH)), 0).astype(np.float32)
    arguments = votes, np.array([[0, 0], [5, 11], [2, 7]]), weights
    assert_allclose(sift.kernels.pool(*arguments), sift.plain_pool(*arguments), rtol=1e-4)


def test_local_k_means(seed):
    planes = 40 * np.random.default_rng(seed).random((3, 18, 24), np.float32)
    rows, columns = np.indices((18, 24), np.int32)
    fast, plain = (rows // 6 * 4 + columns // 6 for _ in range(2))
    superpixels.kernels.local_k_means(planes, fast, 13, 6.0, 15.0, 4)  # one cluster is empty
    superpixels.plain_local_k_means(planes, plain, 13, 6.0, 15.0, 4)
    assert_array_equal(fast, plain)


def test_adopt_strays(seed):
    rng = np.random.default_rng(seed)
    lab = rng.integers(4, size=(9, 12, 3)).astype(np.float32)  # with ties
    fast = np.maximum(rng.integers(-30, 5, (9, 12), np.int32), -1)
    plain = fast.copy()
    superpixels.kernels.adopt_strays(fast, lab)
    superpixels.plain_adopt_strays(plain, lab)
    assert_array_equal(fast, plain)


def test_each_step_of_a_normalised_cut(seed):
    rng = np.random.default_rng(seed)
    rows, columns = np.nonzero(rng.random((8, 10)) < 0.85)
    region = rows, columns, *ncut.affinities(10 * rng.random((8, 10, 3)))
    cells, stride, links, degree = ncut.kernels.subgraph(*region)
    w = ncut.plain_subgraph(*region)

    def matrix(right, below, diagonal):
        upper = np.diag(right[:-1], 1) + np.diag(below[:-stride], stride)
        return (upper + upper.T + np.diag(diagonal))[np.ix_(cells, cells)]

    assert_allclose(matrix(*links, np.full(len(degree), ncut.kernels.FLOOR)), w)
    assert_allclose(degree[cells], w.sum(axis=1))

    guess = rng.random(len(degree))
    bands, first, start = ncut.kernels.symmetrise(stride, links, degree, guess)
    problem = ncut.plain_symmetrise(w, guess[cells])
    for fast, plain in zip((matrix(*bands), first[cells], start[cells]), problem, strict=True):
        assert_allclose(fast, plain, atol=1e-6)

    mixture = rng.random(8, np.float32)
    alphas, betas, total = ncut.kernels.lanczos(bands, first, start, stride, mixture)
    expected = ncut.plain_lanczos(*problem, mixture)
    for fast, plain in zip((alphas, betas, total[cells]), expected, strict=True):
        assert_allclose(fast, plain, atol=1e-4)

    order = np.argsort(total[cells])
    found = ncut.kernels.best_threshold(cells[order], stride, links, degree)
    assert found == ncut.plain_best_threshold(w[np.ix_(order, order)])


@pytest.mark.parametrize("n", [1, 2, 40, 800])
def test_top_eigenvector(seed, n):
    alphas, betas = np.random.default_rng(seed).uniform(0.01, 0.4, (2, n))
    expected = eigh_tridiagonal(alphas, betas[:-1])[1][:, -1]
    assert_allclose(ncut.kernels.top_eigenvector(alphas, betas), abs(expected), atol=1e-9)
