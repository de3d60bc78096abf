"""Backpropagation over all the labelled sites at once. The twin to read is `MLP.gradient`.

An M step spends its time on two products of a very tall matrix with 15 hidden units, a shape that
suits BLAS badly. This holds the units in one vector, and takes a few rows at a time.
"""

import numpy as np

from hybridlab._compile import kernel
from hybridlab.graphical._kernels import lanes
from hybridlab.graphical._kernels.lanes import WIDTH

_BLOCK = 32  # rows, which stay in the cache for the backward pass; a multiple of four


@kernel
def summed_gradient(
    inputs: np.ndarray,
    labels: np.ndarray,
    w: np.ndarray,
    b: np.ndarray,
    u: np.ndarray,
    c: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The gradient of -sum_i log P(l_i | x_i) with respect to the weights w, b, u and c.

    All but the labels are contiguous float32, and the hidden units a multiple of `WIDTH`.
    """
    dw, db, du, dc = np.zeros_like(w), np.zeros_like(b), np.zeros_like(u), np.zeros_like(c)
    hidden = np.empty((_BLOCK, len(b)), np.float32)
    for start in range(0, len(inputs), _BLOCK):
        x = inputs[start : start + _BLOCK]
        n = len(x)
        if n < _BLOCK:  # the last block is filled with rows that will have no error
            x = np.vstack((x, np.zeros((_BLOCK - n, x.shape[1]), np.float32)))
        _forward(x, w, b, hidden)

        error = hidden @ u  # the scores, and then the probabilities minus onehot(l)
        for i in range(n):
            top, total = np.float32(-np.inf), np.float32(0)
            for k in range(len(c)):
                top = max(top, error[i, k] + c[k])
            for k in range(len(c)):
                error[i, k] = np.exp(error[i, k] + c[k] - top)
                total += error[i, k]
            for k in range(len(c)):
                error[i, k] = error[i, k] / total - np.float32(k == labels[start + i])
                dc[k] += error[i, k]
        error[n:] = 0
        du += hidden.T @ error

        hidden_error = error @ u.T
        for i in range(_BLOCK):
            for h in range(len(b)):
                hidden_error[i, h] *= np.float32(hidden[i, h] > 0)
                db[h] += hidden_error[i, h]
        _backward(x, hidden_error, dw)
    return dw, db, du, dc


@kernel
def _forward(x: np.ndarray, w: np.ndarray, b: np.ndarray, hidden: np.ndarray) -> None:
    """hidden = relu(x w + b). Four rows share each trip to the weights."""
    n_inputs, width = w.shape
    zero = lanes.fill(np.float32(0))
    for h in range(0, width, WIDTH):
        for i in range(0, _BLOCK, 4):
            a0 = a1 = a2 = a3 = lanes.load(b, h)
            for j in range(n_inputs):
                weights, at = lanes.load(w, j * width + h), i * n_inputs + j
                a0 = lanes.add_product(a0, weights, lanes.spread(x, at))
                a1 = lanes.add_product(a1, weights, lanes.spread(x, at + n_inputs))
                a2 = lanes.add_product(a2, weights, lanes.spread(x, at + 2 * n_inputs))
                a3 = lanes.add_product(a3, weights, lanes.spread(x, at + 3 * n_inputs))
            for k, activation in enumerate((a0, a1, a2, a3)):
                lanes.store(hidden, (i + k) * width + h, lanes.maximum(activation, zero))


@kernel
def _backward(x: np.ndarray, hidden_error: np.ndarray, dw: np.ndarray) -> None:
    """dw += x.T hidden_error, four rows at a time."""
    n_inputs, width = dw.shape
    for h in range(0, width, WIDTH):
        for i in range(0, _BLOCK, 4):
            e0 = lanes.load(hidden_error, i * width + h)
            e1 = lanes.load(hidden_error, (i + 1) * width + h)
            e2 = lanes.load(hidden_error, (i + 2) * width + h)
            e3 = lanes.load(hidden_error, (i + 3) * width + h)
            for j in range(n_inputs):
                total, at = lanes.load(dw, j * width + h), i * n_inputs + j
                total = lanes.add_product(total, e0, lanes.spread(x, at))
                total = lanes.add_product(total, e1, lanes.spread(x, at + n_inputs))
                total = lanes.add_product(total, e2, lanes.spread(x, at + 2 * n_inputs))
                total = lanes.add_product(total, e3, lanes.spread(x, at + 3 * n_inputs))
                lanes.store(dw, j * width + h, total)
