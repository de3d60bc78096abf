r"""Naive Bayes: a model of class and features together, learned by counting.

The features are independent once the class is known:

.. math::

    P(y, x) = P(y) \prod_j P(x_j \mid y).

Summing out a feature removes its term from the product, so any of them may be missing, and any
can be predicted from the others.
"""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from hybridlab._checks import check_amount, check_integer
from hybridlab.graphical._columns import MISSING, read_column, unmasked
from hybridlab.graphical.classifiers import counting
from hybridlab.graphical.classifiers.base import Classifier, class_members
from hybridlab.graphical.factor import Factor
from hybridlab.graphical.network import MarkovNetwork

_INPUT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class NaiveBayes(Classifier):
    """Naive Bayes for features whose values are names or whole numbers. NaN marks a missing one.

    Where each feature takes all of 0, 1, 2, ... it is scikit-learn's ``CategoricalNB``, and so its
    ``BernoulliNB`` when the features are binary. Features may be dense or sparse, and the
    tables may hold up to 5 × 10^7 entries.

    Parameters
    ----------
    alpha : float
        Added to the count of every value of every feature in every class.
    n_values : None, int or array of shape (n_features,)
        A feature takes the values 0 to ``n_values - 1``. By default it takes those that `fit` sees.
        In prediction a larger one is then refused, and any other new number counts as missing.

    Attributes
    ----------
    classes_ : array of shape (L,)
        The classes, sorted.
    prior_ : array of shape (L,)
        P(y).
    values_ : list of sequences
        The values of each feature, in order.
    tables_ : list of arrays of shape (L, n_values)
        ``tables_[j][y, v]`` is P(X_j = values_[j][v] | y).

    Examples
    --------
    >>> X = [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> model = NaiveBayes().fit(X, ["spam", "spam", "work", "work"])
    >>> model.predict_proba([[1, 0], [1, np.nan]])
    array([[0.9 , 0.1 ],
           [0.75, 0.25]])
    >>> model.predict_feature_proba([[np.nan, 1]], 0)
    array([[0.625, 0.375]])
    """

    def __init__(self, *, alpha: float = 1.0, n_values: ArrayLike | None = None) -> None:
        self.alpha = alpha
        self.n_values = n_values

    def fit(self, X: Any, y: Any) -> Self:
        """Count, in `X` of shape (n_examples, n_features) and `y` of shape (n_examples,)."""
        check_amount("alpha", self.alpha)
        numbers, names = _numbered(X)
        features, y = check_X_y(numbers, unmasked(y), **_INPUT)
        classes, members = class_members(y)
        if names and self.n_values is not None:
            raise ValueError("n_values is for numbers. List names in a pandas Categorical.")
        values = counting.find_values(features, self.n_values, len(classes))
        self.values_ = [names.get(j, found) for j, found in enumerate(values)]
        self._names = names
        self._numbers = [range(len(names[j])) if j in names else v for j, v in enumerate(values)]
        codes = counting.value_codes(features, self._numbers)

        validate_data(self, X, skip_check_array=True)  # records the features' number and names
        self.classes_ = classes
        self.prior_ = members.mean(axis=0)
        sizes = [len(one) for one in self.values_]
        self.tables_ = counting.count_tables(codes, members, sizes, self.alpha)
        return self

    def predict_feature_proba(self, X: Any, feature: int) -> np.ndarray:
        """Predict one feature from the others that are observed, with the class summed out.

        Parameters
        ----------
        X : array of shape (n_examples, n_features)
            The evidence, with NaN for what is not known. Column `feature` is not used.
        feature : int
            The column to predict.

        Returns
        -------
        array of shape (n_examples, n_values)
            P(X_feature = v | evidence).
        """
        codes = self._codes(X)
        check_integer("feature", feature, 0, self.n_features_in_ - 1)
        others = list(self.tables_)
        others[feature] = np.ones_like(others[feature])  # summed out, it leaves a factor of 1
        posterior = softmax(self._log_joint(codes, others), axis=1)
        return posterior @ self.tables_[feature]  # Σ_y P(y | evidence) P(v | y)

    def to_network(
        self, features: Sequence[Hashable] | None = None, label: Hashable = "Y"
    ) -> MarkovNetwork:
        """The same joint distribution as a star of factors, whose Z is 1.

        Parameters
        ----------
        features : sequence of n_features names, optional
            By default the training data's column names, or else "X1", "X2", ...
        label : name
            The class variable. Its value y stands for ``classes_[y]``.
        """
        check_is_fitted(self)
        names = self._variable_names(features, label)
        arms = [Factor([label, name], t) for name, t in zip(names, self.tables_, strict=True)]
        states = dict(zip(names, self.values_, strict=True))
        return MarkovNetwork([Factor([label], self.prior_), *arms], states=states)

    def _scores(self, X: Any) -> np.ndarray:
        return self._log_joint(self._codes(X), self.tables_)

    def _codes(self, X: Any) -> Any:
        check_is_fitted(self)
        if self._names:
            validate_data(self, X, reset=False, skip_check_array=True)
            X = check_array(_numbered(X, self._names)[0], **_INPUT)
        else:
            X = validate_data(self, unmasked(X), reset=False, **_INPUT)
        return counting.value_codes(X, self._numbers)

    def _log_joint(self, codes: Any, tables: list[np.ndarray]) -> np.ndarray:
        """log P(y, observed features), of shape (n_examples, L)."""
        scores = counting.log(self.prior_) + counting.log_evidence(codes, tables)
        if (impossible := np.isneginf(scores).all(axis=1)).any():
            raise ValueError(
                f"Example {impossible.argmax()} is impossible in every class. "
                "Fit with alpha > 0 to allow values that a class has never shown."
            )
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.positive_only = True
        tags.input_tags.allow_nan = True
        return tags


def _numbered(X: Any, names: dict[int, Sequence] | None = None) -> tuple[Any, dict[int, Sequence]]:
    """`X` with positions in place of names or categories, and the states of each such column."""
    X = unmasked(X)
    if hasattr(X, "columns"):
        columns = [column for _, column in X.items()]
    elif isinstance(X, list) or (isinstance(X, np.ndarray) and (names or X.dtype.kind in "OU")):
        table = np.asarray(X, dtype=object)
        columns = list(table.T) if table.ndim == 2 else []
    else:
        columns = []
    if names is None:
        names = {j: read_column(j, one)[0] for j, one in enumerate(columns) if _has_names(one)}
    if not names or not columns:
        return X, names
    for j, states in names.items():
        _, positions = read_column(j, columns[j], states)
        columns[j] = np.where(positions == MISSING, np.nan, positions)
    return np.column_stack([np.asarray(column, dtype=float) for column in columns]), names


def _has_names(column: Any) -> bool:
    if column.dtype.name == "category":
        return True
    return column.dtype.kind == "O" and any(isinstance(value, str) for value in column)
