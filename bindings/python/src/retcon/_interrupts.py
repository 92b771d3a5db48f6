"""Keeps what a signal's handler raises, as on Ctrl-C, from being lost on its way into a callback.

Python runs a signal's handler at the next line of Python. During a native call that is the top of
a callback, ahead of its `try`, where ctypes would print the exception and skip the callback.
"""

import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

# The name of the function that the library calls, which has `fail` among its locals.
_ENTRY = "_enter_callback"
# Those whose handlers programs write in order to raise.
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM, signal.SIGHUP, signal.SIGQUIT)
_shielded = False


def shielded(call: Callable[..., T], *arguments: object) -> T:
    """Makes a native call that may call back."""
    global _shielded
    if _shielded or threading.current_thread() is not threading.main_thread():
        return call(*arguments)
    usual = {int(each): found for each in _SIGNALS if callable(found := signal.getsignal(each))}

    def on_signal(number: int, frame: FrameType | None) -> None:
        try:
            usual[number](number, frame)
        except BaseException as error:
            if frame is None or frame.f_code.co_name != _ENTRY:
                raise
            frame.f_locals["fail"](error)

    try:
        _shielded = True
        for number in usual:
            signal.signal(number, on_signal)
        return call(*arguments)
    finally:
        _shielded = False
        for number, handler in usual.items():
            if signal.getsignal(number) is on_signal:  # unless a callback has set one of its own
                signal.signal(number, handler)
