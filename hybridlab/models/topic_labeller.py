"""Models I and II: topics explain the visual words, and help a network to predict the labels.

    theta ~ Dirichlet(alpha),   z_i ~ theta,   v_i ~ beta[z_i],
    l_i ~ MLP(a_i, t_i, sum_j w_ij onehot(z_j))                              (equations 1 and 2)

Model I is the case where a site's only neighbour is itself.
"""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from hybridlab._checks import check_amount, check_integer, check_positive
from hybridlab._progress import progress
from hybridlab.graphical.topics.sampler import TopicSampler, check_alpha
from hybridlab.models.base import Seed, SiteModel, labelled_rows
from hybridlab.models.em import Chain, Schedule, e_step, word_distributions
from hybridlab.models.mlp import MOST_HIDDEN, Adam, random_mlp, step_sizes
from hybridlab.models.neighbourhoods import neighbourhood_weights
from hybridlab.models.new_images import NewImageSampler
from hybridlab.sites import Sites

MOST_TOPICS = 2000  # every training site holds a number for each

_SCHEDULE = Schedule()


class TopicLabeller(SiteModel):
    """The hybrid of a topic model and a label predictor, trained by Monte Carlo EM.

    Parameters
    ----------
    n_classes : int
    sigma : float
        A label reads the topics within 2 sigma pixels. 0 is Model I; the paper's Model II has 10.
    falloff : {"paper", "gaussian"}
        How the weights w_ij fall with distance; see `neighbourhood_weights`.
    n_topics : int
    alpha : float
        The symmetric Dirichlet prior on an image's topic proportions.
    pseudo_count : float
        Added to every topic-word count in the M step, so that no word is impossible.
    n_hidden : int
        The label predictor's hidden units.
    decay : float
        The weight of its squared-weights penalty.
    step_size : float
        Adam's first step size, which falls to 0 over the rounds. A step on a small batch is a
        tenth as long.
    schedule : Schedule
        The rounds of EM and the work in each.
    prediction : {"first-order", "exact"}
        Give the predictor the mean topics (equation 6), or sum over each site's topic (equation
        5), which needs ``sigma=0``. Training does not depend on it.
    n_jobs : int
        Threads for the sampler; -1 for one on each core. The result does not depend on it.
    random_state : int, Generator or None

    Attributes
    ----------
    beta_ : ndarray of shape (n_topics, n_words)
    mlp_ : MLP
        Its inputs are a site's features, then the topics.
    seed_ : int
        Seeds the sampler for each new image, so that a prediction never changes.
    """

    def __init__(
        self,
        n_classes: int,
        *,
        sigma: float = 0.0,
        falloff: str = "paper",
        n_topics: int = 50,
        alpha: float = 0.5,
        pseudo_count: float = 5.0,
        n_hidden: int = 15,
        decay: float = 1e-3,
        step_size: float = 0.1,
        schedule: Schedule = _SCHEDULE,
        prediction: str = "first-order",
        n_jobs: int = 1,
        random_state: Seed = None,
    ) -> None:
        self.n_classes = n_classes
        self.sigma = sigma
        self.falloff = falloff
        self.n_topics = n_topics
        self.alpha = alpha
        self.pseudo_count = pseudo_count
        self.n_hidden = n_hidden
        self.decay = decay
        self.step_size = step_size
        self.schedule = schedule
        self.prediction = prediction
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, images: Sequence[Sites], labels: Sequence[ArrayLike]) -> Self:
        """Run every round of EM. Sites and whole images without labels still shape the topics."""
        for _ in progress(self.iter_fit(images, labels), "Training", self.schedule.n_rounds):
            pass
        return self

    def iter_fit(self, images: Sequence[Sites], labels: Sequence[ArrayLike]) -> Iterator[int]:
        """Like ``fit``, but yield each round's number once it is done, so that you can look."""
        check_integer("n_topics", self.n_topics, 1, MOST_TOPICS)
        check_integer("n_hidden", self.n_hidden, 1, MOST_HIDDEN)
        check_amount("decay", self.decay)
        check_positive("pseudo_count", self.pseudo_count)
        check_positive("step_size", self.step_size)
        check_alpha(self.alpha)
        self._check_prediction()
        known = self._check_training(images, labels, self.n_classes)
        schedule, n_features = self.schedule, self.n_features_in_
        rng = np.random.default_rng(self.random_state)
        self.seed_ = int(rng.integers(2**32))

        # Random topics to start. Each image has its own generator, so any order of work will do.
        chains = [
            Chain(image, y, self._weights(image), self.n_topics, own_rng)
            for image, y, own_rng in zip(images, known, rng.spawn(len(images)), strict=True)
        ]
        words = [image.words for image in images]
        n_words = 1 + max(one.max() for one in words)
        one_hot = np.eye(self.n_topics, dtype=np.float32)
        q = [one_hot[chain.topics] for chain in chains]
        self.beta_ = word_distributions(words, q, n_words, self.pseudo_count)
        self.mlp_ = random_mlp(n_features + self.n_topics, self.n_hidden, self.n_classes, rng)
        self.mlp_.hidden_weights[n_features:] = 0  # the first topics are noise

        # The predictor has a row for each labelled site: its features, then room for its topics.
        targets = labelled_rows(known, known)
        inputs = labelled_rows([image.features for image in images], known)
        inputs = np.pad(inputs, ((0, 0), (0, self.n_topics)))
        adam = Adam(self.mlp_, self.decay, rng)
        first_rate = self.step_size / 10 if schedule.gradient_steps is None else self.step_size

        for number, rate in enumerate(step_sizes(first_rate, schedule.n_rounds), start=1):
            with threadpool_limits(1):  # threads would change the order of BLAS's sums
                # E step: equation 10.
                sampler = TopicSampler(self.beta_, self.alpha)
                q, topic_inputs = e_step(chains, sampler, self.mlp_, schedule, self.n_jobs)

                # M step: equations 11 and 12.
                self.beta_ = word_distributions(words, q, n_words, self.pseudo_count)
                np.concatenate(topic_inputs, out=inputs[:, n_features:])
                if schedule.gradient_steps is None:
                    adam.batches(inputs, targets, rate)
                else:
                    for _ in range(schedule.gradient_steps):
                        adam.descend(self.mlp_.tall_gradient(inputs, targets, self.decay), rate)
            yield number

    def topic_marginals(self, images: Sequence[Sites]) -> list[np.ndarray]:
        """For each image, q_i(k) = P(z_i = k | words) as an array (n_sites, n_topics)."""
        images = self._check_images(images)
        sampler = NewImageSampler(self.beta_, self.alpha)
        return Parallel(self.n_jobs, "threading")(
            delayed(sampler.marginals)(image, np.random.default_rng(self.seed_)) for image in images
        )

    def predict_proba(self, images: Sequence[Sites]) -> list[np.ndarray]:
        """For each image, the marginals of equation 5 or 6 as an array (n_sites, n_classes)."""
        images = self._check_images(images)
        self._check_prediction()
        predict = self._exact if self.prediction == "exact" else self._first_order
        q = self.topic_marginals(images)
        with threadpool_limits(1):
            return [predict(image, one) for image, one in zip(images, q, strict=True)]

    def _exact(self, image: Sites, q: np.ndarray) -> np.ndarray:
        """sum_k P(l_i | a_i, t_i, k) q_i(k), over the pairs (i, k) that were ever sampled."""
        sites, topics = np.nonzero(q)
        topic_weights = self.mlp_.hidden_weights[self.n_features_in_ :]
        activations = self.mlp_.activations(image.features)[sites] + topic_weights[topics]
        terms = self.mlp_.output(activations) * q[sites, topics, None]
        first_term_of_site = np.searchsorted(sites, np.arange(len(image)))
        return np.add.reduceat(terms, first_term_of_site)

    def _first_order(self, image: Sites, q: np.ndarray) -> np.ndarray:
        """P(l_i | a_i, t_i, sum_j w_ij q_j)."""
        return self.mlp_.probabilities(np.hstack([image.features, self._weights(image) @ q]))

    def _weights(self, image: Sites) -> csr_array:
        return neighbourhood_weights(image.positions, self.sigma, self.falloff)

    def _check_prediction(self) -> None:
        if self.prediction not in ("first-order", "exact"):
            raise ValueError(
                f"prediction must be 'first-order' or 'exact', not {self.prediction!r}"
            )
        if self.prediction == "exact" and self.sigma != 0:
            raise ValueError("the exact sum is out of reach with sigma above 0; use 'first-order'")
