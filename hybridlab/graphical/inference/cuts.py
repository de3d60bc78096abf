r"""Graph cuts: the labelling of least energy as the cheapest way to cut a graph in two.

Sites left joined to a *source* take label 0, and those on the side of a *sink* take label 1. A
cut can charge for the labels of an edge if its costs :math:`V` are submodular:

.. math:: V(0, 0) + V(1, 1) \le V(0, 1) + V(1, 0).

With more labels, alpha-expansion makes a series of such choices between two.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from hybridlab._checks import check_integer
from hybridlab.graphical.inference.energy import Energy, MAPEstimate


def graph_cut(
    unary: ArrayLike, pairwise: ArrayLike, edges: ArrayLike, *, weights: ArrayLike | None = None
) -> MAPEstimate:
    """Find the most probable labelling with two labels, exactly, by a minimum cut.

    It maximises Σ_i unary[i, l_i] + Σ_(i,j) weights[(i,j)] × pairwise[l_i, l_j].

    Parameters
    ----------
    unary : array-like of shape (n_sites, 2)
        Log scores, up to 1e100 in size. ``-inf`` rules a label out.
    pairwise : array-like of shape (2, 2)
        Log scores: rows for the label of ``edges[:, 0]``, columns for that of ``edges[:, 1]``.
        The two on the diagonal must be finite, and sum to at least the other two.
    edges : array-like of shape (n_edges, 2)
        Each pair of neighbouring sites, once.
    weights : array-like of shape (n_edges,), optional
        What `pairwise` is multiplied by on each edge: 1 by default, and 0 removes the edge.

    Examples
    --------
    >>> graph_cut([[4, 0], [0, 1], [3, 0]], [[1, 0], [0, 1]], [[0, 1], [1, 2]]).labels
    array([0, 0, 0])
    """
    energy = Energy(unary, pairwise, edges, weights)
    costs = -energy.pairwise
    if len(costs) != 2:
        raise ValueError(f"a cut needs two labels, not {len(costs)}; see alpha_expansion")
    if np.isinf(costs.diagonal()).any():
        raise ValueError("the diagonal of pairwise must be finite; rule a label out in unary")
    if not _is_submodular(*costs.ravel()):
        raise ValueError(
            "the energy is not submodular: a cut needs pairwise[0, 0] + pairwise[1, 1] to be "
            "at least pairwise[0, 1] + pairwise[1, 0]"
        )
    n = len(energy.unary)
    labels = _best_of_two(energy, np.zeros(n, dtype=np.intp), np.ones(n, dtype=np.intp))
    return MAPEstimate(labels, True, np.array([energy.terms(labels).sum()]))


def alpha_expansion(
    unary: ArrayLike,
    pairwise: ArrayLike,
    edges: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
    max_rounds: int = 100,
) -> MAPEstimate:
    """Find a labelling that cannot be improved by giving one label to any set of sites.

    Parameters
    ----------
    unary, pairwise, edges, weights
        As for :func:`graph_cut`, with any number of labels. The costs ``V = -pairwise`` must be
        finite, with ``V[a, b] + V[c, c] <= V[a, c] + V[c, b]`` for all labels a, b and c. Any
        metric passes, and so does the Potts table ``J * np.eye(n_labels)`` for J ≥ 0.
    start : array-like of shape (n_sites,), optional
        The labels to begin with. By default, each site's own best.
    max_rounds : int
        Stop after expanding every label this many times, converged or not.
    """
    energy = Energy(unary, pairwise, edges, weights)
    energy.require_finite_pairs()
    _check_metric(-energy.pairwise)
    labels = energy.starting_labels(start)
    n_labels = len(energy.pairwise)

    energies = []
    spent: set[int] = set()  # the labels whose expansion cannot improve the present labelling
    for _ in range(check_integer("max_rounds", max_rounds, 1)):
        for alpha in range(n_labels):
            if alpha not in spent:
                moved = _best_of_two(energy, labels, np.full_like(labels, alpha))
                if _is_lower(energy.terms(moved), energy.terms(labels)):
                    labels = moved
                    spent.clear()
                spent.add(alpha)
        energies.append(energy.terms(labels).sum())
        if len(spent) == n_labels:
            break
    return MAPEstimate(labels, len(spent) == n_labels, np.array(energies))


def _is_submodular(
    v00: np.ndarray, v01: np.ndarray, v10: np.ndarray, v11: np.ndarray
) -> np.ndarray:
    # The costs may have been worked out in single precision.
    rounding = float(np.finfo(np.float32).eps) * (abs(v00) + abs(v01) + abs(v10) + abs(v11))
    return v00 + v11 <= v01 + v10 + rounding


def _check_metric(costs: np.ndarray) -> None:
    """Refuse costs under which some expansion would not be submodular."""
    for c in range(len(costs)):
        fine = _is_submodular(costs, costs[:, [c]], costs[[c], :], costs[c, c])
        if not fine.all():
            a, b = np.argwhere(~fine)[0]
            raise ValueError(
                f"the costs are not a metric: alpha-expansion needs pairwise[{a}, {b}] + "
                f"pairwise[{c}, {c}] to be at least pairwise[{a}, {c}] + pairwise[{c}, {b}]"
            )


def _is_lower(new: np.ndarray, old: np.ndarray) -> bool:
    """Compare two sums exactly, so that a huge term in both cannot hide a small gain."""
    differ = new != old
    return math.fsum(np.concatenate([new[differ], -old[differ]])) < 0


def _best_of_two(energy: Energy, zero: np.ndarray, one: np.ndarray) -> np.ndarray:
    """Return the labelling of least energy in which each site i has label zero[i] or one[i]."""
    n, i, j = len(zero), energy.first, energy.second
    v00 = -energy.pairwise[zero[i], zero[j]]
    v01 = -energy.pairwise[zero[i], one[j]]
    v10 = -energy.pairwise[one[i], zero[j]]
    v11 = -energy.pairwise[one[i], one[j]]

    # Split each edge's costs into a constant, a charge to each end for choosing `one`, and a
    # charge for each way of disagreeing. The Potts model's ends are charged nothing.
    charge_i = np.clip(0, v11 - v01, v10 - v00)
    charge_j = v11 - v00 - charge_i
    forward = energy.weights * (v01 - v11 + charge_i)
    backward = energy.weights * (v10 - v00 - charge_i)

    sites = np.arange(n)
    charge = np.bincount(i, energy.weights * charge_i, n)
    charge = charge + np.bincount(j, energy.weights * charge_j, n)
    charge = charge + (energy.unary[sites, zero] - energy.unary[sites, one])

    source, sink = np.full(n, n), np.full(n, n + 1)
    tails = np.concatenate([i, j, source, sites, sites, sink], dtype=np.int32)
    heads = np.concatenate([j, i, sites, sink, source, sites], dtype=np.int32)
    capacities = np.concatenate([forward, backward, charge, -charge, np.zeros(2 * n)])
    with_source = _minimum_cut(tails, heads, np.maximum(capacities, 0), n, n + 1)
    return np.where(with_source[:n], zero, one)


def _minimum_cut(
    tails: np.ndarray, heads: np.ndarray, capacities: np.ndarray, source: int, sink: int
) -> np.ndarray:
    """Mark the source's side of a minimum cut. Each arc's reverse is listed; the sink is last.

    SciPy takes 32-bit integers, and no one rounding suits capacities of all sizes. So we send the
    flow in passes. What is still spare across the latest cut bounds the flow to come, and sets a
    finer unit for the next pass. A cut with nothing to spare is a minimum cut.
    """
    shape = (sink + 1, sink + 1)

    def reached(usable: np.ndarray) -> np.ndarray:
        graph = csr_array((np.ones(usable.sum()), (tails[usable], heads[usable])), shape=shape)
        side = np.zeros(sink + 1, dtype=bool)
        side[breadth_first_order(graph, source, return_predecessors=False)] = True
        return side

    spare = capacities.copy()
    side = reached(np.isinf(spare))
    if side[sink]:
        raise ValueError("every labelling is impossible (-inf)")
    while (bound := spare[side[tails] & ~side[heads]].sum()) > 0:
        # A power of two divides without rounding. No arc can fill a capacity of twice the bound.
        unit = max(2.0 ** (math.ceil(math.log2(bound)) - 29), math.ulp(0))
        whole = (np.minimum(spare, 2 * bound) / unit).astype(np.int32)
        graph = csr_array((whole, (tails, heads)), shape=shape)
        flow = csr_array(maximum_flow(graph, source, sink).flow)[tails, heads]
        spare -= unit * flow
        side = reached(flow < whole)
    return side
