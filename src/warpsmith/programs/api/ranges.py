"""The ranges of memory that a program has from the runtime."""

import bisect
import threading
from typing import Literal, NamedTuple

Kind = Literal["device", "pinned", "managed", "registered", "variable", "managed variable"]
ALLOCATIONS: tuple[Kind, ...] = ("device", "pinned", "managed")


class Range(NamedTuple):
    address: int
    size: int
    kind: Kind

    def holds(self, address: int, size: int) -> bool:
        return self.address <= address and address + size <= self.address + self.size


class Ranges:
    def __init__(self) -> None:
        self._sorted: list[Range] = []
        self._lock = threading.Lock()
        self.changes = 0
        """Grows whenever an answer of `find` may have changed."""

    def add(self, new: Range) -> None:
        with self._lock:
            bisect.insort(self._sorted, new)
            self.changes += 1

    def find(self, address: int, size: int = 1) -> Range | None:
        """The last range that overlaps these bytes."""
        with self._lock:
            index = bisect.bisect(self._sorted, (address + size,))
            found = self._sorted[index - 1] if index else None
        return found if found and address < found.address + found.size else None

    def take(self, address: int, *kinds: Kind) -> Range | None:
        """Removes the range that starts at an address, if it is of one of these kinds."""
        with self._lock:
            index = bisect.bisect(self._sorted, (address,))
            self.changes += 1
            is_there = index < len(self._sorted) and self._sorted[index].address == address
            return self._sorted.pop(index) if is_there and self._sorted[index].kind in kinds else None

    def all(self) -> list[Range]:
        return list(self._sorted)
