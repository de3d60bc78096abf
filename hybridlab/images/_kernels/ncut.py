"""One normalised cut. The twins to read are the ``plain_`` functions in images/ncut.py."""

import numpy as np

from hybridlab._compile import kernel

FLOOR = 0.005  # the least affinity; also each pixel's with itself, so that d_i > 0


@kernel
def subgraph(
    rows: np.ndarray, columns: np.ndarray, right: np.ndarray, below: np.ndarray
) -> tuple[np.ndarray, int, np.ndarray, np.ndarray]:
    """Lay a region out in its flattened bounding box, with an empty row above and below.

    `rows` and `columns` (n,) list its pixels. `right` and `below` (H, W) are each pixel's affinity
    with those neighbours.

    Returns `cells` (n,), where each pixel lies in the box; `stride`, the box's width; `links`
    (2, n_cells), by which cell i has links[0, i] to cell i + 1 and links[1, i] to cell i + stride;
    and `degree` (n_cells,), the d_i. Cells outside the region have no links and degree 0.
    """
    top, bottom, left, last = rows.min(), rows.max(), columns.min(), columns.max()
    stride = last - left + 1
    cells = (rows - top + 1) * stride + columns - left
    degree = np.zeros((bottom - top + 3) * stride)
    degree[cells] = FLOOR
    links = np.zeros((2, len(degree)))
    for k, i in enumerate(cells):
        if columns[k] < last and degree[i + 1] > 0:
            links[0, i] = right[rows[k], columns[k]]
        if degree[i + stride] > 0:
            links[1, i] = below[rows[k], columns[k]]
        degree[i] += links[0, i] + links[1, i]
        degree[i + 1] += links[0, i]
        degree[i + stride] += links[1, i]
    return cells, stride, links, degree


@kernel
def ramp(cells: np.ndarray, stride: int, n_cells: int) -> np.ndarray:
    """A smooth first guess at y, which slopes most along the box's longer side; (n_cells,)."""
    down, across = (n_cells // stride) ** 3, stride**3
    guess = np.zeros(n_cells)
    for i in cells:
        guess[i] = i // stride * down + i % stride * across
    return guess


@kernel
def symmetrise(
    stride: int, links: np.ndarray, degree: np.ndarray, guess: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Set up the eigenproblem of S = D^(-1/2) W D^(-1/2), in float32.

    `stride`, `links` and `degree` come from `subgraph`, and `guess` (n_cells,) is a guess at y.

    Returns `bands` (3, n_cells), which are S[i, i + 1], S[i, i + stride] and S[i, i]; `first`, the
    known first eigenvector; and `start`, the guess as a unit vector orthogonal to that.
    """
    root = np.sqrt(degree)
    bands = np.zeros((3, len(degree)), dtype=np.float32)
    for i in np.flatnonzero(degree):
        bands[2, i] = FLOOR / degree[i]
        for axis, j in enumerate((i + 1, i + stride)):
            if links[axis, i] > 0:
                bands[axis, i] = links[axis, i] / (root[i] * root[j])
    start = root * (guess - (guess * degree).sum() / degree.sum())
    start /= np.sqrt((start * start).sum())
    return bands, (root / np.sqrt(degree.sum())).astype(np.float32), start.astype(np.float32)


@kernel
def lanczos(
    bands: np.ndarray, first: np.ndarray, start: np.ndarray, stride: int, mixture: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Build a basis q_k, orthogonal to `first`, in which S is tridiagonal:

        beta_k q_(k+1) = S q_k - alpha_k q_k - beta_(k-1) q_(k-1)

    `bands`, `first` and `start`, which is q_0, come from `symmetrise`, and `stride` from
    `subgraph`. `mixture` has a float32 weight for each step to be taken.

    Returns the diagonal alpha, the off-diagonal beta, and the sum of mixture[k] q_k.
    """
    alphas, betas = np.zeros(len(mixture)), np.zeros(len(mixture))
    q, r, total = start.copy(), np.zeros_like(start), np.zeros_like(start)
    beta = np.float32(0)
    one, row = np.uint64(1), np.uint64(stride)  # unsigned indices let the loops vectorise
    end = np.uint64(len(q)) - row
    for k in range(len(mixture)):
        alpha = overlap = square = np.float32(0)
        for i in range(row, end):  # r holds the previous q, and becomes S q - beta r
            r[i] = (
                bands[0, i] * q[i + one]
                + bands[0, i - one] * q[i - one]
                + bands[1, i] * q[i + row]
                + bands[1, i - row] * q[i - row]
                + bands[2, i] * q[i]
                - beta * r[i]
            )
            alpha += r[i] * q[i]
            overlap += r[i] * first[i]
        share = mixture[k]
        for i in range(row, end):
            total[i] += share * q[i]
            r[i] -= alpha * q[i] + overlap * first[i]
            square += r[i] * r[i]
        beta = np.sqrt(square)
        alphas[k], betas[k] = alpha, beta
        if beta < 1e-4:  # the basis already spans an eigenvector
            return alphas[: k + 1], betas[: k + 1], total
        r /= beta
        q, r = r, q
    return alphas, betas, total


@kernel
def top_eigenvector(alphas: np.ndarray, betas: np.ndarray) -> np.ndarray:
    """The leading eigenvector of the tridiagonal T that `lanczos` gives, by inverse iteration.

    A call of SciPy's `eigh_tridiagonal` for each region took a fifth of an image's time.
    """
    n = len(alphas)
    pivots = np.empty(n)  # of (shift I - T), which are all positive if no eigenvalue is so large
    low, high = -2.0, 2.0
    for _ in range(52):
        middle = (low + high) / 2
        if _eliminate(alphas, betas, middle, pivots):
            high = middle
        else:
            low = middle
    _eliminate(alphas, betas, high, pivots)

    x = np.ones(n)
    for _ in range(4):  # solve (high I - T) x = the last x
        for k in range(1, n):
            x[k] += betas[k - 1] * x[k - 1] / pivots[k - 1]
        x[-1] /= pivots[-1]
        for k in range(n - 2, -1, -1):
            x[k] = (x[k] + betas[k] * x[k + 1]) / pivots[k]
        x /= np.sqrt((x * x).sum())
    return x


@kernel
def _eliminate(alphas: np.ndarray, betas: np.ndarray, shift: float, pivots: np.ndarray) -> bool:
    """Fill in the pivots of (shift I - T), and say whether all are positive."""
    carried = 0.0
    for k in range(len(alphas)):
        pivots[k] = shift - alphas[k] - carried
        if pivots[k] <= 0:
            return False
        carried = betas[k] ** 2 / pivots[k]
    return True


@kernel
def best_threshold(cells: np.ndarray, stride: int, links: np.ndarray, degree: np.ndarray) -> int:
    """Move the cells from B to A in order, and return the size of A at the least Ncut(A, B).

    The arguments come from `subgraph`, but with `cells` sorted by y. Each side keeps a quarter.
    """
    side = np.ones(len(degree))  # a link to B joins the cut, and a link to A leaves it
    whole, volume, cut = degree.sum(), 0.0, 0.0
    least, best = np.inf, 1
    for n, i in enumerate(cells[: 3 * len(cells) // 4]):
        cut += links[0, i] * side[i + 1] + links[0, i - 1] * side[i - 1]
        cut += links[1, i] * side[i + stride] + links[1, i - stride] * side[i - stride]
        side[i] = -1
        volume += degree[i]
        score = cut * (1 / volume + 1 / (whole - volume))
        if 4 * (n + 1) >= len(cells) and score < least:
            least, best = score, n + 1
    return best
