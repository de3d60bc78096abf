"""The paper's recipe, its rivals, and the controls that go with them."""

import numpy as np
import pytest
from scipy.sparse import csc_array
from sklearn.frozen import FrozenEstimator

from hybridlab.datasets import Dataset
from hybridlab.experiments.catalogue import (
    CATALOGUE,
    DATASETS,
    VARIANTS,
    controls,
    early_stopping,
    published,
)
from hybridlab.experiments.designs import plan
from hybridlab.experiments.mixing import site_chances
from hybridlab.experiments.records import curve_of, load_record, select
from hybridlab.experiments.running.splits import divide
from hybridlab.experiments.running.trial import Trial, run_trial
from hybridlab.experiments.scoring import accuracy, confusions
from hybridlab.graphical.topics import LabelTerm, TopicSampler
from hybridlab.models import CRF, Schedule, TopicLabeller, make_model
from hybridlab.models.crf import pseudo_likelihood, training_rows


def run(split, method, variant="default"):
    return run_trial(Trial("scenes", 0, 0, method, variant=variant), split, CATALOGUE)


def training(split):
    images, masks = split.train
    return images, [image.site_labels(mask) for image, mask in zip(images, masks, strict=True)]


@pytest.mark.parametrize(("dataset", "n_hidden"), [("msrc9", 15), ("msrc21", 20), ("corel-b", 20)])
@pytest.mark.parametrize(("method", "sigma"), [("model1", 0), ("model2", 10)])
def test_the_recipe_has_the_papers_settings(dataset, n_hidden, method, sigma):
    model = make_model(method, 9)
    VARIANTS["published, 500 samples"].configure(model, dataset)
    assert (model.n_topics, model.alpha, model.sigma, model.n_hidden) == (50, 0.5, sigma, n_hidden)
    assert model.schedule == Schedule(published.N_ROUNDS, 500, "posterior", 3)
    assert {trial.features for trial in plan("published")} == {"ncut"}


def test_every_open_choice_reaches_the_trained_model(split):
    images, labels = training(split)
    weights = set()
    for variant in "published", *published.CHOICES:
        model = make_model("model1", 9, random_state=0)
        VARIANTS[variant].configure(model, "msrc9")
        model.fit(images[:1], labels[:1])
        weights.add(model.predict_proba(images[:1])[0].tobytes())
    assert len(weights) == 1 + len(published.CHOICES)


def test_model_iii_has_the_exact_unary_and_no_penalty(split, monkeypatch):
    seen, smooth = [], CRF.smooth

    def spy(self, images, marginals):
        seen.append((self, images[0], marginals[0]))
        return smooth(self, images, marginals)

    monkeypatch.setattr(CRF, "smooth", spy)
    runs = run(split, "model1", "published")
    assert [one["variant"] for one in runs] == [*["published"] * 2, "published, with a penalty"]
    assert [crf.penalty for crf, _, _ in seen] == [0, 0.01]
    assert list(runs[0]["curve"].values())[-1] == runs[0]["validation_accuracy"]

    crf, image, unary = seen[0]
    [q] = crf.base_.topic_marginals([image])
    exact = 0
    for k, topic in enumerate(np.eye(50)):
        inputs = np.hstack([image.features, np.tile(topic, (len(image), 1))])
        exact += q[:, [k]] * crf.base_.mlp_.probabilities(inputs)
    np.testing.assert_allclose(unary, exact, atol=1e-5)


def test_early_stopping_climbs_equation_13_and_keeps_the_best_stop(split, monkeypatch):
    images, labels = training(split)
    base = FrozenEstimator(make_model("classifier", 9, random_state=0).fit(images, labels))
    rows = training_rows(base, images, labels)

    def stop(*stops):
        monkeypatch.setattr(early_stopping, "STOPS", stops)
        crf = CRF(base)
        early_stopping.fit_and_stop_early(crf, images, labels, split.test)
        score = accuracy(confusions(*split.test, crf.predict_proba(split.test.images)))
        return score, pseudo_likelihood(crf.compatibility_, crf.gamma_, *rows)[0]

    alone = [stop(steps) for steps in (1, 30, 300)]
    assert alone[0][1] < alone[1][1] < alone[2][1]
    assert len({score for score, _ in alone}) > 1
    assert stop(1, 30, 300) == max(alone, key=lambda one: one[0])


def test_without_the_label_term_the_topics_ignore_the_labels(split):
    images, labels = training(split)
    shifted = [np.where(one < 0, one, (one + 1) % 9) for one in labels]

    def beta(fit, labels):
        model = TopicLabeller(9, schedule=Schedule(4), random_state=0)
        fit(model, images, labels)
        return model.beta_

    def without(*arguments):
        VARIANTS["no label term"].fit(*arguments, split.validation)

    np.testing.assert_array_equal(beta(without, labels), beta(without, shifted))
    assert not np.array_equal(beta(TopicLabeller.fit, labels), beta(TopicLabeller.fit, shifted))


def test_the_histogram_method_is_the_histogram_control(split):
    method, control = run(split, "histogram"), run(split, "classifier", "word histogram")
    assert [one["method"] for one in method] == ["histogram", "histogram-crf"]
    assert [one["confusion"] for one in method] == [one["confusion"] for one in control]


def test_a_curve_starts_from_the_splits_that_were_dilated():
    curve = curve_of(load_record("rivals"))
    assert list(curve["classes"]) == ["msrc9"]
    assert [run["split"] for run in select(curve, method="histogram")] == list(range(5))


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
