"""What HIP and IKE cost on small devices, in time, bytes and joules. See docs/python.md."""

from hipsec._core import InputError
from hipsec.api import (
    Figure,
    Profile,
    algorithms,
    explain,
    load,
    paired,
    plot,
    profile,
    profiles,
    report,
    run,
    select,
    summarize,
    table,
    timeline,
)
from hipsec.explanation import Explanation
from hipsec.schemes import KeyExchange, KeyPair, Offer, PublicKey, Signature
from hipsec.version import __version__

__all__ = [
    "Explanation",
    "Figure",
    "InputError",
    "KeyExchange",
    "KeyPair",
    "Offer",
    "Profile",
    "PublicKey",
    "Signature",
    "__version__",
    "algorithms",
    "explain",
    "load",
    "paired",
    "plot",
    "profile",
    "profiles",
    "report",
    "run",
    "select",
    "summarize",
    "table",
    "timeline",
]
