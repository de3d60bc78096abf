"""The paper's rivals, and the controls that go with them."""

import numpy as np
import pytest
from scipy.sparse import csc_array

from hybridlab.datasets import Dataset
from hybridlab.experiments.catalogue import CATALOGUE, DATASETS, controls
from hybridlab.experiments.mixing import site_chances
from hybridlab.experiments.running.splits import divide
from hybridlab.experiments.running.trial import Trial, run_trial
from hybridlab.graphical.topics import LabelTerm, TopicSampler


def run(split, method, variant="default"):
    return run_trial(Trial("scenes", 0, 0, method, variant=variant), split, CATALOGUE)


def test_the_histogram_method_is_the_histogram_control(split):
    method, control = run(split, "histogram"), run(split, "classifier", "word histogram")
    assert [one["method"] for one in method] == ["histogram", "histogram-crf"]
    assert [one["confusion"] for one in method] == [one["confusion"] for one in control]


def test_more_unlabelled_images_leave_the_labelled_ones_as_they_were(split):
    few, more = (controls.some_images(n, split, np.random.default_rng(0)).train for n in (3, 6))
    assert len(more.images) == 6
    assert list(map(id, few.images + few.masks)) == list(map(id, more.images[:3] + more.masks[:3]))


def test_a_split_by_shoot_tests_on_one_run_from_each_series():
    pixels, mask = np.zeros((1, 1, 3), np.uint8), np.zeros((1, 1), int)
    data = Dataset("fake", [pixels] * 240, [mask] * 240, [""] * 240, ("a",), np.zeros((1, 3)))
    tests = []
    for number in range(3):
        parts = divide(DATASETS["msrc9-shoots"], data, number, 0)
        assert list(map(len, parts)) == [108, 12, 120]
        assert sorted(np.concatenate(parts)) == list(range(240))
        tested = np.isin(np.arange(240), parts[2]).reshape(8, 30)
        assert ((tested != np.roll(tested, 1, axis=1)).sum(axis=1) == 2).all()
        tests.append(tested.tobytes())
    assert len(set(tests)) == 3


def test_the_chances_of_moving_against_enumeration_and_the_sampler():
    rng = np.random.default_rng(0)
    w = csc_array(rng.random((2, 3)), dtype=np.float32)
    network = [rng.normal(0, 1.5, s).astype(np.float32) for s in [(2, 5), (4, 5), (3, 5), (3,)]]
    term = LabelTerm(
        np.array([0, 2]), w.indptr.astype(np.uint32), w.indices.astype(np.uint32), w.data, *network
    )
    beta, words, topics = rng.random((4, 3)), np.arange(3), np.array([1, 1, 3])
    gibbs, metropolis = next(site_chances(beta.T, 0.5, topics, term))

    labels = np.exp([term.log_probability(np.array([k, 1, 3])) for k in range(4)])
    weights = beta[:, 0] * (0.5 + np.array([0, 1, 0, 1])) * labels
    assert gibbs == pytest.approx(1 - weights[1] / weights.sum(), abs=1e-5)
    sampler = TopicSampler(beta, 0.5)
    stayed = [sampler.sweep(words, topics.copy(), 1, rng, term)[0, 1] for _ in range(4000)]
    assert metropolis == pytest.approx(1 - np.mean(stayed), abs=0.025)
    assert abs(gibbs - metropolis) > 0.05
