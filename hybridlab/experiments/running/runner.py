"""Running many trials: in parallel, with progress, and resuming after an interruption."""

import gzip
import hashlib
import json
import os
import sys
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from hybridlab._checks import check_integer
from hybridlab._files import write_atomically
from hybridlab.experiments.running import fingerprints
from hybridlab.experiments.running.entries import Catalogue, Run
from hybridlab.experiments.running.splits import divide, encode
from hybridlab.experiments.running.trial import Trial, run_trial

MOST_SPLITS = 1000
_PAUSE = 30  # seconds between the lines of a log, which gets no bar


class TrialError(RuntimeError, ValueError):
    """A method failed in a trial. Its own error is the cause of this one."""


def check_run(splits: int, seed: int, n_jobs: int) -> None:
    """Refuse options that no experiment can run with."""
    check_integer("splits", splits, 1, MOST_SPLITS)
    check_integer("seed", seed, 0)
    if check_integer("n_jobs", n_jobs, -1024, 1024) == 0:
        raise ValueError("n_jobs must be at least 1, or -1 for one on each core")


def run_trials(
    trials: Sequence[Trial], catalogue: Catalogue, folder: Path, n_jobs: int
) -> dict[Trial, list[Run]]:
    """Run the trials that ``folder`` does not yet hold, saving each there as it finishes."""
    paths = {trial: folder / f"{key}.json.gz" for trial, key in _keys(trials, catalogue).items()}
    # Trials that read the same sites go to one worker, which encodes the images once.
    groups: dict[tuple[object, ...], dict[Trial, Path]] = defaultdict(dict)
    for trial, path in paths.items():
        if not _is_sound(path):
            path.unlink(missing_ok=True)
            groups[trial.dataset, trial.split, trial.seed, trial.features][trial] = path
    if groups:
        folder.mkdir(parents=True, exist_ok=True)
        workers = min(effective_n_jobs(n_jobs), len(groups))
        threads = effective_n_jobs(n_jobs) // workers
        pool = Parallel(workers, batch_size=1, initializer=_end_with, initargs=(os.getpid(),))
        with _progress(list(paths.values())):
            pool(delayed(_run_group)(group, catalogue, threads) for group in groups.values())
    return {trial: _read(path) for trial, path in paths.items()}


def _keys(trials: Sequence[Trial], catalogue: Catalogue) -> dict[Trial, str]:
    """For each trial, a name that changes with the code, the data, the split or the method."""
    code, inputs = fingerprints.of_code(), {}
    for name in dict.fromkeys(trial.dataset for trial in trials):
        source = catalogue.datasets[name]
        data = source.load()
        pixels = fingerprints.of_data(data)
        for split, seed in {(trial.split, trial.seed) for trial in trials if trial.dataset == name}:
            parts = [part.tolist() for part in divide(source, data, split, seed)]
            inputs[name, split, seed] = pixels, parts, source.encoder, source.settings
    methods = {
        name: (fingerprints.of_objects(catalogue.methods[name]), catalogue.built_on(name))
        for name in {trial.method for trial in trials}
    }
    keys = {}
    for trial in trials:
        causes = trial, code, inputs[trial.dataset, trial.split, trial.seed], methods[trial.method]
        keys[trial] = hashlib.sha256(repr(causes).encode()).hexdigest()[:24]
    return keys


def _run_group(paths: dict[Trial, Path], catalogue: Catalogue, n_jobs: int) -> None:
    first = next(iter(paths))
    source, features = catalogue.datasets[first.dataset], catalogue.features[first.features]
    split = encode(source, first.split, first.seed, features, n_jobs)
    for trial, path in paths.items():
        try:
            runs = run_trial(trial, split, catalogue, n_jobs)
        except Exception as error:
            thinned = f" ({trial.labels}, {trial.amount})" if trial.amount else ""
            raise TrialError(
                f"{catalogue.methods[trial.method].title} failed on split {trial.split} of "
                f"{source.title}{thinned}: {type(error).__name__}: {error}\n"
                f"The finished trials are kept in {path.parent}, and will not be run again."
            ) from error
        write_atomically(path, gzip.compress(json.dumps(runs).encode()))


def _end_with(parent: int) -> None:
    """Make this worker end when the process that started it does, however that is stopped."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix" and os.getpid() != parent:
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _progress(paths: list[Path]) -> Iterator[None]:
    """Show how many of the files exist, as the workers write them."""
    finished = threading.Event()

    def count() -> int:
        return sum(path.exists() for path in paths)

    def watch() -> None:
        while not finished.wait(_PAUSE if bar.disable else 1):
            if bar.disable:
                print(f"{count()} of {len(paths)} trials", file=sys.stderr, flush=True)
            bar.update(count() - bar.n)
        bar.update(count() - bar.n)

    with tqdm(total=len(paths), initial=count(), unit="trial", smoothing=0, disable=None) as bar:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()


def _read(path: Path) -> list[Run]:
    return json.loads(gzip.decompress(path.read_bytes()))


def _is_sound(path: Path) -> bool:
    """Whether a saved trial is there, whole, and passes gzip's checksum."""
    try:
        return bool(_read(path))
    except (OSError, EOFError, ValueError, zlib.error):
        return False
