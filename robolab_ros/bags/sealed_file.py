"""A file that is a whole MCAP after every write, so that a kill or a full disk leaves nothing to repair."""

import os
import struct
from pathlib import Path

from robolab_ros.bags.format import MCAP_MAGIC

# Data End, then a Footer that says there is no index.
_SEAL = struct.pack("<BQI", 0x0F, 4, 0) + struct.pack("<BQQQI", 0x02, 20, 0, 0, 0) + MCAP_MAGIC


class SealedFile:
    """A stream for mcap's Writer. Each commit goes over the last ending, and brings a new one."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        self._committed = 0
        self._pending = bytearray()

    def write(self, data: bytes) -> None:
        self._pending += data

    def tell(self) -> int:
        return self._committed + len(self._pending)

    def flush(self) -> None:
        """The Writer may call this; only `commit` touches the disk."""

    def commit(self, has_ending: bool = False) -> None:
        """Raises OSError, after putting the file back as it was."""
        data, at = memoryview(bytes(self._pending) + (b"" if has_ending else _SEAL)), self._committed
        try:
            while data:
                written = os.pwrite(self._descriptor, data, at)
                data, at = data[written:], at + written
        except OSError:
            # The old ending's place is allocated already, so this fits on a full disk.
            os.ftruncate(self._descriptor, self._committed + len(_SEAL))
            os.pwrite(self._descriptor, _SEAL, self._committed)
            raise
        self._committed = self.tell()
        self._pending.clear()

    def close(self) -> None:
        os.close(self._descriptor)
