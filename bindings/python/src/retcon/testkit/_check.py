"""Finds state that a game does not save, and steps that do not repeat."""

from retcon._abi import c
from retcon._errors import CheckFailedError
from retcon._events import Difference
from retcon._handle import Handle
from retcon._interrupts import shielded
from retcon._marshal import from_c, sized
from retcon._options import Options, describe_options
from retcon._structs import S
from retcon.testkit._subject import FrameHook, Games, Subject


class NotRepeatableError(CheckFailedError):
    """What `check` raises. In its `difference`, `theirs` is the first run's value."""

    difference: Difference


def check(
    game: Games[S],
    options: Options,
    *,
    before_update: FrameHook[S] | None = None,
    after_update: FrameHook[S] | None = None,
) -> None:
    """Plays `options.ticks` on one machine, then again under rollbacks and in fresh instances.

    For a game with state outside its entities, pass a function that makes a new one. The input
    comes from its `sample` hook or from `before_update`, and `after_update` carries out tasks.
    """
    handle = Handle("check", lambda _: None)
    subject = Subject(game, handle)
    subject.before_update += [before_update] if before_update else []
    subject.after_update += [after_update] if after_update else []
    difference = sized(c.retcon_difference)
    try:
        shielded(c.retcon_check, subject.describe(), describe_options(options), difference)
    except CheckFailedError as error:
        failure = NotRepeatableError(*error.args)
        failure.difference = from_c(Difference, difference)
        raise failure from None
    finally:
        handle.destroy()
        handle.fuse.raise_pending()
