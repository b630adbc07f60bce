from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

class InputError(ValueError): ...

class SettingKey(TypedDict):
    name: str
    default: str
    help: str
    words: list[str]
    is_profile: bool
    only_key: str
    only_values: list[str]

class Algorithm(TypedDict):
    name: str
    key: str
    family: str
    security_bits: int
    public_key_bytes: int
    signature_bytes: int
    certifiable: bool

class Profile(TypedDict):
    name: str
    description: str
    library: str
    donor: str
    power: dict[str, Any]
    costs: list[dict[str, Any]]

class Settings:
    def __init__(self, given: Mapping[str, str], /) -> None: ...
    def to_record(self) -> dict[str, Any]: ...
    def check(self) -> None: ...
    def caution(self) -> str: ...
    def run(self, run: int, pcap_prefix: str, /) -> dict[str, Any]: ...
    def explain(
        self, run: int, /
    ) -> tuple[dict[str, Any], list[dict[str, Any]], list[dict[str, Any]]]: ...

def setting_keys() -> list[SettingKey]: ...
def check_setting(key: str, value: str, /) -> str: ...
def algorithms() -> list[Algorithm]: ...
def profile_names() -> list[str]: ...
def profile(name: str, /) -> Profile: ...
def unknown_name(what: str, given: str, valid: Sequence[str], /) -> str: ...
def read_text_file(path: str, /) -> str: ...
