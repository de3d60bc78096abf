"""One sweep of LDA's collapsed Gibbs sampler. Its twin is `plain_sweep` in `topics/lda.py`.

With a token of word v in document d taken out of the counts, topic k has the weight

    (n_dk + alpha) (n_kv + eta) / (N_k + V eta).

The textbook sweep computes all K weights and their running sum for every token. This one draws
from the same distribution with less work, because a draw needs only the *total* of the weights
and may then visit the topics in any order, stopping when it has passed a uniform share of it.

1. The total is summed once for all the copies of a word in a document. A move alters two
   weights, and the total is corrected by those two.
2. The token's present topic is visited first. Most tokens stay, and then no count changes.
3. A word keeps to a few topics, so each word has its own order of visiting, in which a topic
   moves up one place whenever it is drawn.
"""

import numpy as np

from hybridlab._compile import kernel

# A difference this much smaller than its terms has lost too many digits, and is summed afresh.
_CANCELLATION = 1e-6


@kernel
def sweep(
    starts: np.ndarray,
    words: np.ndarray,
    copies: np.ndarray,
    topics: np.ndarray,
    n_dk: np.ndarray,
    n_vk: np.ndarray,
    order: np.ndarray,
    alpha: float,
    eta: float,
    uniforms: np.ndarray,
) -> None:
    """Redraw the topic of every token in turn, updating `topics`, the counts and `order`.

    Parameters
    ----------
    starts, words, copies : unsigned arrays of shape (D + 1,), (m,), (m,)
        The word counts as compressed sparse rows: document d has ``copies[e]`` tokens of
        ``words[e]``, for each e from ``starts[d]`` up to ``starts[d + 1]``.
    topics : unsigned array of shape (n_tokens,)
        The topic of each token, in the order of `words` with each repeated `copies` times.
    n_dk, n_vk : int32 arrays of shape (D, K), (V, K)
        Tokens of each document, and of each word, in each topic. They are integers so that the
        compiler cannot regroup ``n - 1 + alpha`` and lose a tiny prior.
    order : unsigned array of shape (V, K)
        For each word, a permutation of the topics.
    alpha, eta : float
        The prior count of each topic in a document, and of each word in a topic.
    uniforms : array of shape (n_tokens,)
        Fresh draws from [0, 1).
    """
    V, K = n_vk.shape
    N_k = n_vk.sum(axis=0)
    # A weight is share[k] * smoothed[v, k]. `without` is the share with one token taken out.
    smoothed, share, without = n_vk + eta, np.empty(K), np.empty(K)
    end = np.uint64(0)
    for d in range(len(n_dk)):
        for k in range(K):
            share[k] = (n_dk[d, k] + alpha) / (N_k[k] + V * eta)
            without[k] = (n_dk[d, k] - 1 + alpha) / (N_k[k] - 1 + V * eta)
        for entry in range(starts[d], starts[d + 1]):
            v = words[entry]
            total = 0.0
            for k in range(K):
                total += share[k] * smoothed[v, k]

            first, end = end, end + copies[entry]
            for i in range(first, end):
                old = topics[i]
                stay = without[old] * (n_vk[v, old] - 1 + eta)
                leave = total - share[old] * smoothed[v, old]
                if leave < _CANCELLATION * total:
                    leave = 0.0
                    for k in range(K):
                        leave += (k != old) * share[k] * smoothed[v, k]
                remaining = uniforms[i] * (stay + leave)
                if remaining >= leave:
                    continue

                share[old] = 0.0  # already visited
                for place in range(K):
                    new = order[v, place]
                    weight = share[new] * smoothed[v, new]
                    remaining -= weight
                    if remaining < 0:
                        break
                ahead = max(place - 1, 0)
                order[v, place], order[v, ahead] = order[v, ahead], new

                topics[i] = new
                n_dk[d, old] -= 1
                n_vk[v, old] -= 1
                N_k[old] -= 1
                smoothed[v, old], share[old] = n_vk[v, old] + eta, without[old]
                without[old] = (n_dk[d, old] - 1 + alpha) / (N_k[old] - 1 + V * eta)
                n_dk[d, new] += 1
                n_vk[v, new] += 1
                N_k[new] += 1
                smoothed[v, new], without[new] = n_vk[v, new] + eta, share[new]
                share[new] = (n_dk[d, new] + alpha) / (N_k[new] + V * eta)
                total = stay + leave - weight + share[new] * smoothed[v, new]
