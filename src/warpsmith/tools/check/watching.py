"""What the devices have for as long as any check lasts, in whatever order checks end."""

import functools
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from warpsmith.runtime import devices
from warpsmith.runtime.contract import Device
from warpsmith.tools.check.ledger import Ledger
from warpsmith.tools.check.runner import Runner
from warpsmith.tools.check.shadow import Shadow


class _Watch:
    def __init__(self) -> None:
        self._users, self._lock, self._open = 0, threading.Lock(), ExitStack()

    @contextmanager
    def shared(self) -> Iterator[None]:
        """While this lasts, each device's watcher is a Ledger."""
        with self._lock:
            if not self._users:
                self._open.enter_context(_ledgers())
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._open.close()


watch = _Watch().shared


@functools.cache
def runner(device: Device, *, has_shadow: bool) -> Runner:
    return Runner(device, _shadow(device), has_shadow=has_shadow)


@functools.cache
def _shadow(device: Device) -> Shadow:
    return Shadow(device)


@contextmanager
def _ledgers() -> Iterator[None]:
    ledgers: list[Ledger] = []

    def give_ledger(device: Device) -> None:
        device.watcher = ledger = Ledger(device)
        ledgers.append(ledger)

    try:
        with devices.greeting(give_ledger):
            yield
    finally:
        for ledger in ledgers:
            ledger.device.watcher = None
            ledger.close()
            _shadow(ledger.device).trim()
