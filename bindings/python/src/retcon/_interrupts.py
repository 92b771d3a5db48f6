"""Keeps Ctrl-C from being lost on its way into a callback.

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
_shielded = False


def shielded(call: Callable[..., T], *arguments: object) -> T:
    """Makes a native call that may call back."""
    global _shielded
    if _shielded or threading.current_thread() is not threading.main_thread():
        return call(*arguments)
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler):
        return call(*arguments)
    usual = handler

    def on_interrupt(number: int, frame: FrameType | None) -> None:
        try:
            usual(number, frame)
        except BaseException as error:
            if frame is None or frame.f_code.co_name != _ENTRY:
                raise
            frame.f_locals["fail"](error)

    try:
        _shielded = True
        signal.signal(signal.SIGINT, on_interrupt)
        return call(*arguments)
    finally:
        _shielded = False
        displaced = signal.signal(signal.SIGINT, usual)
        if displaced is not on_interrupt:  # a callback has set a handler of its own
            signal.signal(signal.SIGINT, displaced)
