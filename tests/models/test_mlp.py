import numpy as np
import pytest
from scipy.optimize import approx_fprime

from hybridlab.models.mlp import MLP, Adam, random_mlp


def test_equation_12s_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    mlp = MLP(*(rng.normal(size=shape) for shape in [(5, 4), 4, (4, 3), 3]))
    inputs, labels, decay = rng.normal(size=(7, 5)), rng.integers(3, size=7), 0.1

    def loss(flat, name):
        moved = mlp._replace(**{name: flat.reshape(getattr(mlp, name).shape)})
        penalty = (moved.hidden_weights**2).sum() + (moved.output_weights**2).sum()
        return -np.log(moved.probabilities(inputs)[range(7), labels]).mean() + decay / 2 * penalty

    for name, slope in mlp.gradient(inputs, labels, decay)._asdict().items():
        numerical = approx_fprime(getattr(mlp, name).ravel(), loss, 1e-7, name)
        np.testing.assert_allclose(slope.ravel(), numerical, atol=1e-5)


def test_adams_first_step_moves_each_weight_by_the_step_size():
    rng = np.random.default_rng(0)
    mlp = random_mlp(5, 4, 3, rng)
    inputs, labels = rng.normal(size=(50, 5)), rng.integers(3, size=50)
    before, slope = mlp.hidden_weights.copy(), mlp.gradient(inputs, labels, 0.1).hidden_weights
    Adam(mlp, 0.1, rng).step(inputs, labels, rate=0.01)
    np.testing.assert_allclose(mlp.hidden_weights - before, -0.01 * np.sign(slope), rtol=0.01)


@pytest.mark.parametrize(("n_rows", "n_hidden"), [(1, 1), (32, 15), (77, 16), (100, 20), (5, 33)])
def test_the_compiled_gradient_is_the_plain_one(n_rows, n_hidden):
    rng = np.random.default_rng(n_rows)
    mlp = random_mlp(7, n_hidden, 3, rng)
    mlp.hidden_bias[:], mlp.output_bias[:] = rng.normal(size=n_hidden), rng.normal(size=3)
    examples = rng.standard_normal((n_rows, 7), np.float32), rng.integers(3, size=n_rows), 0.1
    for fast, plain in zip(mlp.tall_gradient(*examples), mlp.gradient(*examples), strict=True):
        np.testing.assert_allclose(fast, plain, atol=1e-5)
