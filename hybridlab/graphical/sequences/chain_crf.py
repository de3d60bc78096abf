r"""The linear-chain CRF: logistic regression at every position, with a score for every step.

.. math::

    P(y_{1:T} \mid x_{1:T}) = \frac{1}{Z(x)} \exp\Big(
        \sum_t (w_{y_t,0} + w_{y_t} \cdot x_t) + \sum_{t>1} u_{y_{t-1}, y_t}\Big).

The probability of the known labels is a ratio of partition functions: that of the chain with
those labels clamped, over that of the free chain. The gradient of its log is the features
expected under the first, less those expected under the second.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hybridlab.graphical.classifiers.base import centred, fit_weights
from hybridlab.graphical.sequences.base import ChainModel, clamp, join, list_sequences, note_columns
from hybridlab.graphical.sequences.inference import forward_backward
from hybridlab.sites import VOID


class ChainCRF(ChainModel):
    """A linear-chain conditional random field, trained by exact penalised likelihood.

    Methods take a list of sequences, so pass a single one as ``[x]``. A sequence has shape
    (T, n_features), dense or sparse, or (T,) for one feature. Lengths may differ. The objective
    is concave if every label is known; otherwise `fit` finds a local maximum.

    Parameters
    ----------
    n_labels : int
        The number of labels, L, up to 2,048.
    C : float
        The variance of a Gaussian prior on each weight but the intercepts. ``inf`` is no prior.
    max_iter : int or None
        Stop after so many steps of L-BFGS, with a warning. With None, run until it converges.
    tol : float
        Stop when no entry of the gradient, averaged over the known labels, exceeds this.

    Attributes
    ----------
    coef_ : array of shape (L, n_features)
        The weight of each feature for each label.
    intercept_ : array of shape (L,)
        The weights w_0.
    pairwise_ : array of shape (L, L)
        The score u of a step from the row's label to the column's.
    n_iter_ : int
        The steps taken.

    Examples
    --------
    >>> model = ChainCRF(2).fit([[-1, -2, 1, -1, 2, 1, 1, 2]], [[0, 0, 0, 0, 1, -1, 1, 1]])
    >>> model.predict([[-2, 0.5, -2, 2, 2]])[0].tolist()
    [0, 0, 0, 1, 1]
    """

    def __init__(
        self, n_labels: int, *, C: float = 1.0, max_iter: int | None = None, tol: float = 1e-4
    ) -> None:
        self.n_labels = n_labels
        self.C = C
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Iterable[ArrayLike], y: Iterable[ArrayLike]) -> Self:
        """Learn from sequences `X` and their labels `y`: each of shape (T,), -1 where missing."""
        X = list_sequences(X)
        sequences, labels = self._read_training(X, y)
        n_labelled = int((np.concatenate(labels) != VOID).sum())
        if n_labelled == 0:
            raise ValueError("No position has a label, and a CRF learns from nothing else.")

        L = int(self.n_labels)
        features, medians, spreads = centred(join(sequences))
        sequences = [features[a:b] for a, b in pairwise(np.cumsum([0, *map(len, labels)]))]
        weights, self.n_iter_ = fit_weights(
            lambda w: _log_likelihood(w, sequences, labels),
            n_rows=L,
            spreads=np.append(spreads, np.ones(L)),
            n_labelled=n_labelled,
            C=self.C,
            max_iter=self.max_iter,
            tol=self.tol,
        )
        intercept, self.coef_, self.pairwise_ = _unpack(weights)
        self.intercept_ = intercept - self.coef_ @ medians
        note_columns(self, X[0])
        return self

    def scores(self, x: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """One sequence's unary (T, L) and pairwise (L, L) log scores, for `forward_backward`."""
        features = self._read_new(x)
        return self.intercept_ + features @ self.coef_.T, self.pairwise_.copy()


def _unpack(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Views of the intercepts, feature weights and step scores, which share a row per label."""
    L = len(weights)
    return weights[:, 0], weights[:, 1:-L], weights[:, -L:]


def _log_likelihood(
    weights: np.ndarray, sequences: list[np.ndarray], labels: list[np.ndarray]
) -> tuple[float, np.ndarray]:
    """Σ log P(known labels | x), and its gradient."""
    intercept, coef, pairwise = _unpack(weights)
    value, gradient = 0.0, np.zeros_like(weights)
    d_intercept, d_coef, d_pairwise = _unpack(gradient)
    for x, y in zip(sequences, labels, strict=True):
        if (y == VOID).all():  # the clamped chain is the free chain
            continue
        unary = intercept + x @ coef.T
        clamped = forward_backward(clamp(unary, y), pairwise)
        free = forward_backward(unary, pairwise)
        surprise = clamped.marginals - free.marginals
        value += clamped.log_z - free.log_z
        d_intercept += surprise.sum(axis=0)
        d_coef += surprise.T @ x
        d_pairwise += clamped.transitions - free.transitions
    return value, gradient
