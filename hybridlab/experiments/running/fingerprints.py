"""What a result depends on: for its record, and to reuse a trial only if it would recur."""

import hashlib
import inspect
import io
import pickle
import platform
import sys
import uuid
from contextlib import suppress
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

import hybridlab
from hybridlab.datasets import Dataset
from hybridlab.models import Schedule

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = "numba numpy pillow scikit-image scikit-learn scipy torch transformers"


def versions() -> dict[str, str]:
    """Those of Python, and of each library that can change a result and is installed."""
    found = {"python": platform.python_version(), "hybridlab": hybridlab.__version__}
    for library in _LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found


def settings_of(estimator: Any) -> dict[str, Any]:
    """Each setting that decides what an estimator learns, in types that JSON can hold."""
    if isinstance(estimator, FrozenEstimator):
        estimator = estimator.estimator
    return {
        name: _plain(value)
        for name, value in estimator.get_params(deep=False).items()
        if name not in ("n_classes", "n_jobs", "cache", "random_state")
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Schedule):
        return {name: _plain(one) for name, one in asdict(value).items()}
    if isinstance(value, list | tuple):
        return [_plain(one) for one in value]
    if hasattr(value, "get_params") and not inspect.isclass(value):
        return settings_of(value)
    is_finite = isinstance(value, float) and np.isfinite(value)
    return value if is_finite or isinstance(value, str | int | None) else repr(value)


def of_code() -> str:
    """Of every source file of the package, and the versions of the libraries."""
    digest = hashlib.sha256(repr(versions()).encode())
    for file in sorted(_PACKAGE.rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def of_data(data: Dataset) -> str:
    """Of every pixel and label."""
    digest = hashlib.sha256(repr(data.classes).encode())
    for array in (*data.images, *data.masks):
        digest.update(repr(array.shape).encode() + array.tobytes())
    return digest.hexdigest()


def of_objects(*objects: Any) -> str:
    """Of their values, and of the source of each class and function that they hold."""
    content = io.BytesIO()
    _SourcePickler(content).dump(objects)
    return hashlib.sha256(content.getvalue()).hexdigest()


class _SourcePickler(pickle.Pickler):
    """Pickle would write only the name of a class or function, which an edit leaves the same."""

    def persistent_id(self, thing: Any) -> Any:
        if inspect.isclass(thing):
            return thing.__qualname__, [_source(base.__module__) for base in thing.__mro__]
        if inspect.isfunction(thing):
            captured = [cell.cell_contents for cell in thing.__closure__ or ()]
            others = [value for value in captured if value is not thing]
            return thing.__qualname__, _source(thing.__module__), thing.__defaults__, others
        return None


def _source(module_name: str) -> str:
    """A checksum of a module's file or, for a notebook, of the definitions in it."""
    module = sys.modules.get(module_name)
    if (file := getattr(module, "__file__", None)) and Path(file).is_file():
        return hashlib.sha256(Path(file).read_bytes()).hexdigest()
    if module_name in sys.builtin_module_names:
        return ""
    try:
        own = [x for x in vars(module).values() if getattr(x, "__module__", None) == module_name]
        members = [member for x in own if inspect.isclass(x) for member in vars(x).values()]
        return "".join(inspect.getsource(x) for x in own + members if inspect.isfunction(x))
    except (OSError, TypeError):  # typed at a prompt, so an edit could not be noticed
        return uuid.uuid4().hex
