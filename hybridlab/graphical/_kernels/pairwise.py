"""Sum-product for graphs whose edges all share one positive table, as an image's do.

Sharing the table turns the sums of many messages into one matrix product. Arrays are laid out
(block, end of the edge, label, edge in the block), so that inner loops run along edges in float32
and a block stays in the processor's fastest cache. The twin is ``plain_pairwise_beliefs`` in
inference/belief.py.
"""

import numpy as np

from hybridlab._compile import kernel

_BLOCK = 64


def is_safe(pairwise: np.ndarray, edges: np.ndarray) -> bool:
    """Whether messages can be multiplied, rather than their logs added, without underflow."""
    if not np.isfinite(pairwise).all():
        return False
    spread = np.ptp(pairwise)  # no entry of a message is below exp(-spread) / n_labels
    degree = np.bincount(edges.ravel()).max(initial=0)
    return bool(spread <= 20 and (degree + 2) * (spread + np.log(len(pairwise))) < 650)


def propagate(
    unary: np.ndarray,
    pairwise: np.ndarray,
    edges: np.ndarray,
    max_rounds: int,
    damping: float,
    tol: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the beliefs (n_sites, n_labels) and each round's residual."""
    product, _, residuals = send_messages(unary, pairwise, edges, max_rounds, damping, tol)
    return product / product.sum(axis=1, keepdims=True), residuals


def by_edge(messages: np.ndarray, n_edges: int) -> np.ndarray:
    """Rearrange blocks of messages as (end of the edge, edge, label)."""
    return messages.transpose(1, 0, 3, 2).reshape(2, -1, messages.shape[2])[:, :n_edges]


def send_messages(
    unary: np.ndarray,
    pairwise: np.ndarray,
    edges: np.ndarray,
    max_rounds: int,
    damping: float,
    tol: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return phi times the incoming messages, the messages in blocks, and the residuals.

    Each site's phi is scaled so that its largest entry is 1.
    """
    n, n_labels = unary.shape
    # The last block is filled with edges to a spare site n, which has no effect on the others.
    ends = np.append(edges, np.full((-len(edges) % _BLOCK, 2), n), axis=0)
    ends = np.ascontiguousarray(ends.reshape(-1, _BLOCK, 2).transpose(0, 2, 1), dtype=np.uint32)
    phi = np.ones((n + 1, n_labels))
    phi[:n] = np.exp(unary - unary.max(axis=1, keepdims=True))
    psi = np.exp(pairwise - pairwise.max())
    psi = np.array([psi, psi.T], dtype=np.float32)
    messages = np.full((len(ends), 2, n_labels, _BLOCK), 1 / n_labels, dtype=np.float32)
    product, beliefs = phi.copy(), np.empty(phi.shape, dtype=np.float32)
    keep, step = np.float32(damping), np.float32(1 - damping)
    residuals = []
    for _ in range(max_rounds):
        residuals.append(_round(phi, psi, ends, messages, product, beliefs, keep, step))
        if residuals[-1] < tol:
            break
    return product[:n], messages, np.array(residuals)


@kernel
def _round(
    phi: np.ndarray,
    psi: np.ndarray,
    ends: np.ndarray,
    messages: np.ndarray,
    product: np.ndarray,
    beliefs: np.ndarray,
    keep: np.float32,
    step: np.float32,
) -> float:
    """Send m_ij = psi (b_i / m_ji) along every edge, both ways, and multiply up the new beliefs.

    phi : (n_sites + 1, n_labels) each site's own factor. The last row is the spare site's.
    psi : (2, n_labels, n_labels) the shared table, and its transpose.
    ends : (n_blocks, 2, block) the site at each end of each edge.
    messages : (n_blocks, 2, n_labels, block) the message into each end. Updated in place.
    product : like phi; phi times the incoming messages. Updated in place.
    beliefs : like phi; room for the normalised product, b.
    keep, step : the weights of the old and the new message, which sum to one.

    Returns the residual.
    """
    n, n_labels = phi.shape
    width = ends.shape[2]
    product[n - 1] = 1.0
    for i in range(n):
        total = 0.0
        for a in range(n_labels):
            total += product[i, a]
        for a in range(n_labels):
            belief = product[i, a] / total
            beliefs[i, a] = belief if belief > 1e-25 else 0.0  # subnormal floats are very slow
            product[i, a] = phi[i, a]

    cavity = np.empty((2, n_labels, width), np.float32)
    new = np.empty((n_labels, width), np.float32)
    scale = np.empty(width, np.float32)
    change = np.zeros(width, np.float32)
    for block in range(len(ends)):
        sites, old = ends[block], messages[block]
        for end in range(2):
            for e in range(width):
                i = sites[end, e]
                for a in range(n_labels):
                    cavity[end, a, e] = beliefs[i, a]
            for a in range(n_labels):
                for e in range(width):
                    cavity[end, a, e] /= old[end, a, e]
        for end in range(2):
            np.dot(psi[end], cavity[1 - end], new)
            scale[:] = 0
            for a in range(n_labels):
                for e in range(width):
                    scale[e] += new[a, e]
            for a in range(n_labels):
                for e in range(width):
                    before, after = old[end, a, e], new[a, e] / scale[e]
                    change[e] = max(change[e], abs(after - before) / max(after, before))
                    if keep == step:  # the default, rounded as in the recorded results
                        old[end, a, e] = before + step * (after - before)
                    else:  # with little damping, that form would round a tiny entry to zero
                        old[end, a, e] = keep * before + step * after
            for e in range(width):
                i = sites[end, e]
                for a in range(n_labels):
                    product[i, a] *= old[end, a, e]
    return float(change.max())
