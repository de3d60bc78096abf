"""Superpixels by recursive normalised cuts (Shi and Malik, 2000), as in the paper.

Each pixel is joined to its four neighbours, with an affinity w_ij that falls with their difference
in colour; d_i is the sum of pixel i's affinities. A good split of a region into A and B has a small

    Ncut(A, B) = cut(A, B) (1 / d(A) + 1 / d(B)),

where cut(A, B) is the affinity severed and d(A) sums d_i over A. Relaxed to real values, the best
indicator y is the second eigenvector of (D - W) y = lambda D y. The Lanczos method approximates
it, and the threshold on y with the least Ncut gives the split. The largest region is split until
there are enough. Each side must get a quarter of the pixels, which keeps the sizes even.

A large region would need hundreds of Lanczos steps for y to converge, but the first few dozen
already bend it round the nearby edges. On 16 training images of MSRC-9, stopping at 40 raised the
superpixels' summed Ncut by 7%, and their agreement with the masks fell by 0.05 points.
"""

import heapq

import numpy as np
from scipy.ndimage import gaussian_filter

from hybridlab.images._kernels import ncut as kernels
from hybridlab.images.superpixels import connect

_MAX_PIXELS = 640 * 480
_CONTRAST = 2.0  # the Lab difference over which affinity falls by a factor e
_STEPS = 1.5  # Lanczos steps for each pixel of a region's height plus width


def check_size(height: int, width: int) -> None:
    """Refuse an image that would take too long to cut."""
    if height * width > _MAX_PIXELS:
        raise ValueError(
            f"normalised cuts take images of up to {_MAX_PIXELS:,} pixels, not {width} x {height}; "
            "shrink the image or use superpixels='slic'"
        )


def ncut(lab: np.ndarray, n_superpixels: int, most_steps: int = 40) -> np.ndarray:
    """Cut a (H, W, 3) Lab image into `n_superpixels` connected pieces; (H, W) int32.

    `most_steps` limits the Lanczos steps of one split.
    """
    height, width = lab.shape[:2]
    check_size(height, width)
    right, below = affinities(lab)
    clusters = np.zeros((height, width), dtype=np.int32)
    rows, columns = np.indices((height, width)).reshape(2, -1)
    regions = [(-len(rows), 0, rows, columns)]  # a heap, largest first
    for new in range(1, min(n_superpixels, height * width)):
        _, old, rows, columns = heapq.heappop(regions)
        first, second = _bisect(rows, columns, right, below, most_steps)
        clusters[rows[second], columns[second]] = new
        for number, side in (old, first), (new, second):
            heapq.heappush(regions, (-len(side), number, rows[side], columns[side]))
    return connect(clusters, lab)


def affinities(lab: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's affinity with the next to its right and the next below it; both (H, W)."""
    smooth = gaussian_filter(lab, (0.7, 0.7, 0))
    right, below = np.zeros((2, *lab.shape[:2]))
    for links, axis in (right[:, :-1], 1), (below[:-1], 0):
        difference = np.linalg.norm(np.diff(smooth, axis=axis), axis=2)
        links[:] = kernels.FLOOR + np.exp(-difference / _CONTRAST)
    return right, below


def _bisect(
    rows: np.ndarray, columns: np.ndarray, right: np.ndarray, below: np.ndarray, most_steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Split the region with these pixels; each side is a list of indices into them."""
    cells, stride, links, degree = kernels.subgraph(rows, columns, right, below)
    y = _second_eigenvector(cells, stride, links, degree, most_steps)
    order = y.argsort()
    if (y[order[1:]] == y[order[:-1]]).any():  # ties need the stable sort, which is slower
        order = y.argsort(kind="stable")
    n_first = kernels.best_threshold(cells[order], stride, links, degree)
    return order[:n_first], order[n_first:]


def _second_eigenvector(
    cells: np.ndarray, stride: int, links: np.ndarray, degree: np.ndarray, most_steps: int
) -> np.ndarray:
    """Find y by way of z = D^(1/2) y, an eigenvector of the symmetric S = D^(-1/2) W D^(-1/2)."""
    guess = kernels.ramp(cells, stride, len(degree))
    problem = (*kernels.symmetrise(stride, links, degree, guess), stride)
    height = len(degree) // stride
    n_steps = min(int(_STEPS * (height + stride)), len(cells) - 1, most_steps)
    # Keeping the basis is no quicker than building it twice: to find the mixture, and to add it up.
    diagonal, off_diagonal, _ = kernels.lanczos(*problem, np.zeros(n_steps, dtype=np.float32))
    mixture = kernels.top_eigenvector(diagonal, off_diagonal)
    z = kernels.lanczos(*problem, mixture.astype(np.float32))[2]
    return z[cells] / np.sqrt(degree[cells])


def plain_subgraph(
    rows: np.ndarray, columns: np.ndarray, right: np.ndarray, below: np.ndarray
) -> np.ndarray:
    """The (n, n) affinities W among a region's pixels, which the kernel keeps as bands."""
    down, across = rows - rows[:, None], columns - columns[:, None]
    forwards = np.where((down == 0) & (across == 1), right[rows, columns][:, None], 0)
    forwards += np.where((down == 1) & (across == 0), below[rows, columns][:, None], 0)
    return forwards + forwards.T + kernels.FLOOR * np.eye(len(rows))


def plain_symmetrise(w: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """S, its first eigenvector, and the guess at y as a unit z that is orthogonal to that."""
    root = np.sqrt(w.sum(axis=1))
    first, z = root / np.linalg.norm(root), root * guess
    start = z - (z @ first) * first
    return w / np.outer(root, root), first, start / np.linalg.norm(start)


def plain_lanczos(
    s: np.ndarray, first: np.ndarray, start: np.ndarray, mixture: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two diagonals of S in the Lanczos basis q_k, and the sum of mixture[k] q_k."""
    alphas, betas = [], []
    q, previous, beta, total = start, np.zeros(len(s)), 0.0, np.zeros(len(s))
    for share in mixture:
        total += share * q
        r = s @ q - beta * previous
        alpha = r @ q
        r -= alpha * q + (r @ first) * first
        beta = float(np.linalg.norm(r))
        alphas.append(alpha)
        betas.append(beta)
        if beta < 1e-4:  # the basis already spans an eigenvector
            break
        q, previous = r / beta, q
    return np.array(alphas), np.array(betas), total


def plain_best_threshold(w: np.ndarray) -> int:
    """With the pixels of W sorted by y, the size of A that has the least Ncut(A, B)."""

    def cost(n: int) -> float:
        return w[:n, n:].sum() * (1 / w[:n].sum() + 1 / w[n:].sum())

    sizes = [n for n in range(1, len(w)) if len(w) <= 4 * n <= 3 * len(w)]
    return min(sizes, key=cost, default=1)
