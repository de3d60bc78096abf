"""The samples that Gibbs sampling leaves, and whether they can be trusted."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hybridlab._checks import check_integer
from hybridlab.graphical._states import StateNames, named
from hybridlab.graphical.factor import Variable
from hybridlab.graphical.inference import belief, diagnostics
from hybridlab.graphical.inference.elimination import Elimination
from hybridlab.graphical.inference.factor_graph import LogModel, merge_nested
from hybridlab.graphical.inference.ordering import quick_plan


@dataclass(frozen=True, eq=False, repr=False)
class Chains:
    """The states that Gibbs sampling visited. ``chains[name]`` is (n_chains, n_sweeps).

    Attributes
    ----------
    samples : ndarray of shape (n_chains, n_sweeps, n_variables)
        The state after each sweep that followed burn-in, in the smallest signed integer type.
    initial : ndarray of shape (n_chains, n_variables)
        Where each chain started, before burn-in.
    cardinalities : dict
        Each variable's number of states, in the order of the last axis.
    free : tuple
        The variables that were sampled, which leaves out the evidence.
    states : dict
        The names of the variables' states. ``samples`` holds their positions.
    """

    samples: np.ndarray
    initial: np.ndarray
    cardinalities: dict[Variable, int]
    free: tuple[Variable, ...]
    states: StateNames = field(default_factory=dict)

    def __post_init__(self) -> None:
        samples = self.samples
        sizes = [check_integer("a cardinality", k, 1) for k in self.cardinalities.values()]
        if not isinstance(samples, np.ndarray) or samples.dtype.kind not in "biu":
            raise ValueError("samples must be an array of integers")
        if samples.shape[2:] != (len(sizes),) or 0 in samples.shape[:2]:
            shape = f"(n_chains, n_sweeps, {len(sizes)})"
            raise ValueError(f"samples must have shape {shape}, not {samples.shape}")
        if not set(self.free) <= set(self.cardinalities):
            raise ValueError("every free variable must have a cardinality")
        if samples.size and (samples.min() < 0 or samples.max() >= min(sizes)):
            lowest, highest = samples.min(axis=(0, 1)), samples.max(axis=(0, 1))
            for i, (variable, size) in enumerate(self.cardinalities.items()):
                if lowest[i] < 0 or highest[i] >= size:
                    raise ValueError(f"the samples of {variable!r} must be from 0 to {size - 1}")

    def __getitem__(self, variable: Variable) -> np.ndarray:
        return self.samples[:, :, self._column[variable]]

    def __contains__(self, variable: Variable) -> bool:
        return variable in self.cardinalities

    def __repr__(self) -> str:
        return "<Chains: {} chains, {} sweeps, {} variables>".format(*self.samples.shape)

    @cached_property
    def marginals(self) -> dict[Variable, np.ndarray]:
        """The share of all samples in which each variable took each value."""
        return {
            v: named(_shares(self[v], size), self.states.get(v, range(size)))
            for v, size in self.cardinalities.items()
        }

    @cached_property
    def r_hat(self) -> dict[Variable, float]:
        """Each free variable's largest split R-hat over its states.

        NaN means that it never changed: either it is certain, or every chain is stuck in the same
        place. ``marginals(method="gibbs")`` checks which.
        """
        n = check_integer("for R-hat, n_sweeps", self.samples.shape[1], 4) // 2
        worst = {}
        for v in self.free:
            visited, size = np.flatnonzero(self.marginals[v]), self.cardinalities[v]
            halves = [*self[v][:, :n], *self[v][:, -n:]]
            p = np.array([_shares(half, size)[visited] for half in halves])
            r_hats = diagnostics.r_hat_of_moments(p, p * (1 - p) * n / (n - 1), n)
            worst[v] = float(np.fmax.reduce(r_hats))
        return worst

    @cached_property
    def effective_sample_size(self) -> dict[Variable, float]:
        """Each free variable's smallest effective size over its states; NaN if it never changed."""
        smallest = {}
        for v in self.free:
            visited = np.flatnonzero(self.marginals[v])
            sizes = [diagnostics.effective_sample_size(self[v] == x) for x in visited]
            smallest[v] = float(np.fmin.reduce(sizes))
        return smallest

    @cached_property
    def _column(self) -> dict[Variable, int]:
        return {v: i for i, v in enumerate(self.cardinalities)}


def _shares(draws: np.ndarray, n_states: int) -> np.ndarray:
    return np.bincount(draws.astype(np.intp).ravel(), minlength=n_states) / draws.size


def mixing_problem(chains: Chains, model: LogModel) -> str | None:
    """Say why the chains' marginals should not be trusted, if there is a sign of it.

    R-hat finds chains that disagree. Chains that all stick in one place agree perfectly, and look
    just like a variable that is certain, so that takes a second check.
    """
    n_chains, n_sweeps, _ = chains.samples.shape
    if n_sweeps < 4:
        return "too few sweeps for R-hat"
    worst = np.fmax.reduce([1.0, *chains.r_hat.values()])
    if worst > 1.1:
        return f"R-hat {worst:.2f}"
    return disagreement(chains.marginals, n_chains * n_sweeps, model)


def disagreement(
    marginals: dict[Variable, np.ndarray], n_samples: int, model: LogModel
) -> str | None:
    """Describe a state on which a sampler is further from another engine than chance allows.

    Elimination is used if it is cheap. Belief propagation is itself inexact, so it can show only
    that the sampler seldom visited a probable state.
    """
    steps = quick_plan(model)
    if steps is None:
        engine = "belief propagation"
        expected = belief.propagate(merge_nested(model), 30, 0.0, 1e-3, "sequential").marginals
    else:
        engine = "elimination"
        expected = Elimination(model, steps).marginals()
    noise = 1 / np.sqrt(n_samples)
    for (variable, shares), p in zip(marginals.items(), expected, strict=True):
        missed, errors = np.maximum(p - 2 * shares, 0), abs(p - shares)
        if missed.sum() > 0.01 + noise or (steps is not None and errors.max() > 0.02 + 3 * noise):
            x = (p - shares).argmax()
            return (
                f"{variable!r} was in state {x} in {shares[x]:.1%} of the samples, "
                f"but {engine} gives it {p[x]:.1%}"
            )
    return None
