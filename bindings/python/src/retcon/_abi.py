"""The C API, as `c.retcon_match_create`, `c.retcon_options`, `c.RETCON_OK` and so on.

Each name is made on first use from abi.json, which is generated from the headers and ships beside
the library, so no declaration here can drift from them. A function whose last parameter is a
`retcon_error*` is called without it, and raises.
"""

import ctypes
import json
import operator
import re
from pathlib import Path
from typing import Any

from retcon import _errors

_FOLDER = Path(__file__).parent

_INTEGERS: dict[str, Any] = {"size_t": ctypes.c_size_t} | {
    f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}")
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
}
_BUILT_IN = _INTEGERS | {
    "void": None,
    "bool": ctypes.c_bool,
    "char": ctypes.c_char,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "void *": ctypes.c_void_p,
    "char *": ctypes.c_char_p,
}
_EXCEPTIONS = {
    "RETCON_INVALID_ARGUMENT": _errors.InvalidArgumentError,
    "RETCON_INVALID_GAME": _errors.InvalidGameError,
    "RETCON_INVALID_OPTIONS": _errors.InvalidOptionsError,
    "RETCON_OUT_OF_MEMORY": _errors.OutOfMemoryError,
    "RETCON_OUT_OF_ORDER": _errors.OutOfOrderError,
    "RETCON_TRANSPORT_FAILED": _errors.TransportFailedError,
    "RETCON_NOT_ALLOWED": _errors.NotAllowedError,
    "RETCON_BUFFER_FULL": _errors.BufferFullError,
    "RETCON_BAD_RECORDING": _errors.BadRecordingError,
    "RETCON_STOPPED": _errors.StoppedError,
    "RETCON_CHECK_FAILED": _errors.CheckFailedError,
}


class _Fitting:
    """An integer parameter that refuses what ctypes would wrap without a word."""

    def __init__(self, name: str, integer: Any) -> None:
        self._name = name
        self._integer = integer

    def from_param(self, value: Any) -> Any:
        converted = self._integer(operator.index(value))
        if converted.value != value:
            raise OverflowError(f"`{self._name}` cannot be {value}")
        return converted


class _Api:
    def __init__(self) -> None:
        self._record = json.loads((_FOLDER / "abi.json").read_text())
        self._library = ctypes.CDLL(str(_FOLDER / "libretcon.so"))
        vars(self).update(self._record["constants"])
        self._exceptions = {getattr(self, name): kind for name, kind in _EXCEPTIONS.items()}

    def __getattr__(self, name: str) -> Any:
        if name in self._record["functions"]:
            made = self._function(name, self._record["functions"][name])
        elif name in self._record["structs"]:
            fields = [(member, self._type(text)) for member, text in self._record["structs"][name]]
            made = type(name, (ctypes.Structure,), {"_fields_": fields})
        else:
            raise AttributeError(f"the C API has no {name}")
        # Two threads must agree on a struct's class.
        return vars(self).setdefault(name, made)

    def _type(self, text: str) -> Any:
        text = re.sub(r"\b(const|struct) ", "", text).strip()
        if text in _BUILT_IN:
            return _BUILT_IN[text]
        if callback := re.fullmatch(r"(.+)\(\*\)\((.*)\)", text):
            # ctypes cannot keep alive a string that a callback returns, so that is an address.
            returns = ctypes.c_void_p if callback[1].endswith("*") else self._type(callback[1])
            return ctypes.CFUNCTYPE(returns, *map(self._type, callback[2].split(",")))
        if row := re.fullmatch(r"(.+)\[(\d+)\]", text):
            return self._type(row[1]) * int(row[2])
        if text.endswith("*"):
            is_opaque = self._record["structs"].get(text[:-1].strip()) == []
            return ctypes.c_void_p if is_opaque else ctypes.POINTER(self._type(text[:-1]))
        if text in self._record["typedefs"]:
            return self._type(self._record["typedefs"][text])
        return getattr(self, text)

    def _parameter(self, name: str, text: str) -> Any:
        kind = self._type(text)
        return _Fitting(name, kind) if kind in _INTEGERS.values() else kind

    def _function(self, name: str, declared: dict[str, Any]) -> Any:
        native = self._library[name]
        native.restype = self._type(declared["returns"])
        native.argtypes = [self._parameter(*each) for each in declared["parameters"]]

        def call(*arguments: object) -> Any:
            try:
                return native(*arguments)
            except ctypes.ArgumentError as error:
                raise _errors.InvalidArgumentError(f"{name}: {error}") from None

        def call_or_raise(*arguments: object) -> None:
            error = self.retcon_error()
            if status := call(*arguments, error):
                raise self._exceptions[status](error.message.decode(errors="replace"))

        can_fail = [text for _, text in declared["parameters"][-1:]] == ["retcon_error *"]
        chosen: Any = call_or_raise if can_fail else call
        chosen.argtypes = native.argtypes
        return chosen


c: Any = _Api()
