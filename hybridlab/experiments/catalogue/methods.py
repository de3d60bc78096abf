"""The methods that have a name."""

from copy import copy
from functools import partial

from sklearn.frozen import FrozenEstimator

from hybridlab.experiments.running.entries import Method
from hybridlab.models import CRF, SiteModel, make_model
from hybridlab.models.methods import BASES

_TITLES = {
    "classifier": "Classifier",
    "crf": "CRF",
    "model1": "Model I",
    "model2": "Model II",
    "model3": "Model III",
    "histogram": "Histogram",
    "histogram-crf": "Histogram + CRF",
    "verbeek-triggs": "Verbeek and Triggs",
    "context": "Context model",
}


def _on_top(method: str, trained: SiteModel) -> CRF:
    """The method's CRF, on a base that is already trained."""
    if method == "model3":
        trained = copy(trained).set_params(prediction="exact")
    return CRF(FrozenEstimator(trained))


METHODS = {
    name: Method(title, partial(_on_top if name in BASES else make_model, name), BASES.get(name))
    for name, title in _TITLES.items()
}
