r"""Variable elimination: exact inference, one variable at a time.

To sum :math:`X_i` out of a product of factors, only those that mention it need be multiplied:

.. math:: \tau(x_{N(i)}) = \sum_{x_i} \prod_{c \ni i} \phi_c(x_c).

The new factor joins all the neighbours of i to each other. These *fill-in* edges make later tables
larger, so the cost depends on the order. Eliminating everything leaves Z; a pass back through the
same tables gives every marginal; with max in place of the sum it gives the most probable state.
All tables hold logs, so long products do not underflow. ordering.py chooses the order.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hybridlab.graphical.factor import align
from hybridlab.graphical.inference.factor_graph import IMPOSSIBLE, LogModel
from hybridlab.graphical.inference.ordering import EliminationStep


class Elimination:
    """One pass of elimination, with the tables kept for a pass back.

    Each factor waits in the *bucket* of the first of its variables to go. Step t multiplies
    everything in bucket t, sums out its variable, and drops the result into a later bucket. One
    last bucket collects what is left.

    Parameters
    ----------
    model : LogModel
    steps : list of EliminationStep
        One for each variable that is not kept, in order.
    keep : sequence of int
        The variables to leave.
    combine : numpy.logaddexp or numpy.maximum
        Whether to sum or to maximise.

    Attributes
    ----------
    result : ndarray
        The log table that is left on ``keep``. If nothing is kept, its one entry is log Z.
    """

    def __init__(
        self,
        model: LogModel,
        steps: list[EliminationStep],
        keep: Sequence[int] = (),
        combine: np.ufunc = np.logaddexp,
    ) -> None:
        self.model, self.steps = model, steps
        self.turn = {step.variable: t for t, step in enumerate(steps)}
        self.scopes = [(step.variable, *step.neighbours) for step in steps] + [tuple(keep)]
        self.buckets: list[list[tuple[tuple, np.ndarray]]] = [[] for _ in self.scopes]

        self._drop((), np.array(model.constant))
        for i, scores in enumerate(model.unary):
            self._drop((i,), scores)
        for scope, table in zip(model.scopes, model.tables, strict=True):
            self._drop(scope, table)

        self.taus = []
        for t, step in enumerate(steps):
            tau = np.asarray(combine.reduce(self._product(t), axis=0))
            self._drop(step.neighbours, tau)
            self.taus.append(tau)
        self.result = self._product(len(steps))
        if self.result.max() == -np.inf:
            raise ValueError(IMPOSSIBLE)

    def marginals(self) -> list[np.ndarray]:
        """Return each variable's marginal. Nothing may have been kept."""
        marginals = {}
        for t, joint in self._joints(np.array(1.0)):
            if scope := self.scopes[t]:
                marginal = _sum_onto(joint, scope, scope[:1])
                marginals[scope[0]] = marginal / marginal.sum()
        return [marginals[i] for i in range(len(marginals))]

    def factor_marginals(self, weights: np.ndarray) -> list[np.ndarray]:
        """Return P(a factor's variables | the kept ones) for each factor, times ``weights``.

        ``weights`` has an axis for each kept variable.
        """
        members = defaultdict(list)
        for f, scope in enumerate(self.model.scopes):
            members[self._bucket(scope)].append(f)
        marginals = {}
        for t, joint in self._joints(weights / weights.sum()):
            for f in members[t]:
                marginals[f] = _sum_onto(joint, self.scopes[t], self.model.scopes[f])
        return [weights.sum() * marginals[f] for f in range(len(marginals))]

    def best_state(self) -> np.ndarray:
        """Go back through a pass of maxima, giving each variable its best value given the later."""
        state = np.zeros(len(self.steps), dtype=np.intp)
        for t in reversed(range(len(self.steps))):
            step = self.steps[t]
            chosen = [state[j] for j in step.neighbours]
            state[step.variable] = self._product(t)[:, *chosen].argmax()
        return state

    def _joints(self, p_kept: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Go back through the buckets, using P(x_i, neighbours) = P(neighbours) product / tau."""
        senders: list[list[int]] = [[] for _ in self.buckets]  # the steps that fed each bucket
        for t, step in enumerate(self.steps):
            senders[self._bucket(step.neighbours)].append(t)

        p_neighbours: dict[int, np.ndarray] = {}
        joint = p_kept
        for t in reversed(range(len(self.buckets))):
            if t < len(self.steps):
                tau = np.where(self.taus[t] > -np.inf, self.taus[t], 0)  # so that 0 / 0 is 0
                joint = p_neighbours.pop(t) * np.exp(self._product(t) - tau)
                joint /= joint.sum()
            yield t, joint
            for sender in senders[t]:
                neighbours = self.steps[sender].neighbours
                p_neighbours[sender] = _sum_onto(joint, self.scopes[t], neighbours)

    def _bucket(self, scope: tuple) -> int:
        turns = [self.turn[i] for i in scope if i in self.turn]
        return min(turns, default=len(self.steps))

    def _drop(self, scope: tuple, table: np.ndarray) -> None:
        self.buckets[self._bucket(scope)].append((scope, table))

    def _product(self, t: int) -> np.ndarray:
        """Multiply the factors in bucket t. The first axis is the variable that step t removes."""
        product = np.zeros([len(self.model.unary[i]) for i in self.scopes[t]])
        for scope, table in self.buckets[t]:
            product += align(table, scope, onto=self.scopes[t])
        return product


def _sum_onto(table: np.ndarray, scope: tuple, onto: tuple) -> np.ndarray:
    """Sum a table of probabilities over every variable that is not in ``onto``."""
    others = tuple(axis for axis, i in enumerate(scope) if i not in onto)
    left = tuple(i for i in scope if i in onto)
    return align(np.asarray(table.sum(axis=others)), left, onto)
