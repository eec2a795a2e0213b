"""Run a task on the workers of a Dask cluster."""

import logging
import pickle
import uuid
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError

import sightword
from sightword.batches.task import BatchError, Item, Outcome, Task, attempt, in_order
from sightword.errors import SightwordError
from sightword.io.addresses import public_name

_CONNECT_SECONDS = 15
_WINDOW = 32  # images in flight, at the least


class _Model(WorkerPlugin):
    """Brings the task to each worker once, also to those that join later."""

    def __init__(self, task: Task, threads: int) -> None:
        self._pickled, self._threads = pickle.dumps(task), threads
        self._version = sightword.__version__

    def setup(self, worker: Any) -> None:
        if sightword.__version__ != self._version:
            raise BatchError(f"it has Sightword {sightword.__version__}, not {self._version}")
        self.task: Task = pickle.loads(self._pickled)
        sightword.set_threads(self._threads)


def on_cluster(
    task: Task, items: Sequence[Item], address: str, threads: int, notify: Callable[[str], None]
) -> Generator[Outcome, None, None]:
    """The outcomes in order. Dask gives the images of a lost worker to the others."""
    shown, name = public_name(address), f"sightword-{uuid.uuid4().hex}"
    for chatty in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(chatty).setLevel(logging.CRITICAL)  # failures get one line, below
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise BatchError(f"{shown}: no Dask scheduler answers there") from None

    def submit(item: Item) -> Any:
        # The workers have other working folders.
        placed = Item(item.path.absolute(), item.picture and item.picture.absolute())
        return client.submit(_run, name, placed, pure=False)

    with client:
        try:
            try:
                client.register_plugin(_Model(task, threads), name)
            except Exception as error:  # whatever went wrong on the worker
                raise BatchError(f"{shown}: a worker cannot load the model: {error}") from error
            slots = sum(client.nthreads().values())
            if not slots:
                notify(f"{shown} has no workers yet; waiting for one")
            yield from in_order(submit, items, max(_WINDOW, 4 * slots))
        except KilledWorker as error:
            raise BatchError(f"{shown}: workers keep dying, perhaps for lack of memory") from error
        except (OSError, CancelledError, ClosedClientError) as error:
            raise BatchError(f"{shown}: lost the connection to the scheduler") from error
        except SightwordError:
            raise
        except Exception as error:  # a worker that joins late may run any release's code
            raise BatchError(
                f"{shown}: a worker failed ({error!r}); "
                f"check that every one has Sightword {sightword.__version__}"
            ) from error
        finally:
            if client.status == "running":
                with suppress(Exception):  # tidying up must not hide why the run ended
                    client.unregister_worker_plugin(name)


def _run(name: str, item: Item) -> Outcome:
    model: Any = get_worker().plugins[name]
    if not hasattr(model, "task"):  # Dask lets a late worker in although its setup failed
        raise RuntimeError(f"its Sightword {sightword.__version__} did not load the model")
    return attempt(model.task, item)
