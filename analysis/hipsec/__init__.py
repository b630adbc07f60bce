"""What HIP and IKE cost on small devices, in time, bytes and joules."""

from hipsec._core import InputError
from hipsec.api import load, run
from hipsec.version import __version__

__all__ = ["InputError", "__version__", "load", "run"]
