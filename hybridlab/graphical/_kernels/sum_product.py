"""Sum-product on any factor graph, in logs. Its twin is ``belief.plain_beliefs``."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from hybridlab._compile import kernel
from hybridlab.graphical.inference.factor_graph import IMPOSSIBLE, FactorGraph

_NEGLIGIBLE = -37.0  # the log of a belief that is lost in rounding, beside one of 1


def adjacency(first: np.ndarray, second: np.ndarray, n: int) -> csr_array:
    """Return the symmetric matrix of a graph on n nodes that joins first[k] to second[k]."""
    pairs = np.array([np.append(first, second), np.append(second, first)], dtype=np.int32)
    return csr_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(n, n))


def propagate(
    graph: FactorGraph, max_rounds: int, damping: float, tol: float, sequential: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the beliefs, laid out like ``graph.unary``, and each round's residual."""
    n, n_factors = len(graph.cardinality), len(graph.first_entry)
    order = np.arange(n_factors)
    if sequential and n_factors:
        # This ordering is a breadth-first search backwards: on a tree, from leaves to root.
        links = adjacency(graph.factor, n_factors + graph.variable, n_factors + n)
        inwards = reverse_cuthill_mckee(links, symmetric_mode=True).astype(np.intp)
        inwards = inwards[inwards < n_factors]
        order = np.append(inwards, inwards[::-1])

    def per_variable(combine: np.ufunc, values: np.ndarray) -> np.ndarray:
        return combine.reduceat(values, graph.first_state[:-1]).repeat(graph.cardinality)

    sizes = graph.cardinality[graph.variable]
    first = np.append(0, sizes.cumsum())
    messages = np.repeat(-np.log(sizes), sizes)
    # The entry of the beliefs that each entry of a message adds to.
    target = np.arange(first[-1]) + np.repeat(graph.first_state[graph.variable] - first[:-1], sizes)
    beliefs = graph.unary - per_variable(np.maximum, graph.unary)
    residuals = []
    for _ in range(max_rounds):
        residuals.append(_round(graph, order, first, messages, beliefs, float(damping), sequential))
        # Add up afresh, so that the rounding of one round is not carried into the next.
        beliefs = graph.unary + np.bincount(target, messages, minlength=len(beliefs))
        top = per_variable(np.maximum, beliefs)
        if not np.isfinite(top).all():
            raise ValueError(IMPOSSIBLE)
        beliefs -= top
        if residuals[-1] < tol:
            break
    marginals = np.exp(beliefs)
    return marginals / per_variable(np.add, marginals), np.array(residuals)


@kernel
def _round(
    graph: FactorGraph,
    order: np.ndarray,
    first: np.ndarray,
    messages: np.ndarray,
    beliefs: np.ndarray,
    damping: float,
    sequential: bool,
) -> float:
    """Send m_ci = Σ φ_c Π_j (b_j / m_cj) from each factor c in turn, and return the residual.

    graph : the network.
    order : the factors, in the order that they send. One may come twice.
    first : (n_links + 1,) where each link's message starts in ``messages``.
    messages : log m_ci, end to end. Updated in place.
    beliefs : log b_i, laid out like ``graph.unary``. Updated in place.
    damping : the weight that the old log message keeps.
    sequential : whether a factor hears what was sent earlier in this round.
    """
    cardinality, first_state, _, tables, first_entry, first_link, variable, _, stride = graph
    at_start = beliefs.copy()
    heard = beliefs if sequential else at_start
    cavity = np.empty_like(messages)  # log (b_j / m_cj)
    sent = np.empty_like(messages)
    largest = 0.0
    for f in order:
        links = range(first_link[f], first_link[f + 1])
        for k in links:
            for x in range(cardinality[variable[k]]):
                b = heard[first_state[variable[k]] + x]
                cavity[first[k] + x] = b - messages[first[k] + x] if b > -np.inf else b  # 0/0 is 0
        n_entries = stride[links.start] * cardinality[variable[links.start]]
        for k in links:
            i, size = variable[k], cardinality[variable[k]]
            terms = tables[first_entry[f] : first_entry[f] + n_entries].copy()
            for other in links:
                if other != k:
                    view = terms.reshape((-1, cardinality[variable[other]], stride[other]))
                    incoming = cavity[first[other] : first[other + 1]]
                    for before, x, after in np.ndindex(view.shape):
                        view[before, x, after] += incoming[x]
            view = terms.reshape((-1, size, stride[k]))  # the middle axis is variable i's
            old, new = messages[first[k] : first[k + 1]], sent[first[k] : first[k + 1]]
            for x in range(size):
                new[x] = _log_sum_exp(view[:, x])
            _normalise(new)
            for x in range(size):
                # An entry may fall towards log 0 for ever, long after the beliefs have settled.
                dying = new[x] < old[x] and at_start[first_state[i] + x] < _NEGLIGIBLE
                if new[x] != old[x] and not dying:
                    largest = max(largest, abs(new[x] - old[x]))
                if damping > 0 and new[x] > -np.inf:
                    new[x] = damping * old[x] + (1 - damping) * new[x]
            _normalise(new)
            for x in range(size):
                if beliefs[first_state[i] + x] > -np.inf:
                    beliefs[first_state[i] + x] += new[x] - old[x]
                old[x] = new[x]
    return -np.expm1(-largest)


@kernel
def _log_sum_exp(log_values: np.ndarray) -> float:
    """Return log Σ exp(log_values), over an array of any shape."""
    top, total = -np.inf, 0.0
    for value in log_values.flat:
        top = max(top, value)
    if top == -np.inf:
        return top
    for value in log_values.flat:
        if value >= top - 50:  # the rest would be lost in rounding
            total += np.exp(value - top)
    return top + np.log(total)


@kernel
def _normalise(log_values: np.ndarray) -> None:
    """Shift ``log_values`` in place, so that their exponentials sum to one."""
    total = _log_sum_exp(log_values)
    if total > -np.inf:
        for x in range(len(log_values)):
            log_values[x] -= total
