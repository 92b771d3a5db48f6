"""Turns a Game into the C API's descriptors."""

import gc
import weakref
from typing import Any

from retcon._abi import c
from retcon._errors import InvalidArgumentError, InvalidGameError
from retcon._game import Game
from retcon._hooks import Hooks
from retcon._lease import MatchHandle
from retcon._marshal import array, to_c
from retcon._structs import Layout

# What the library is told in place of a callback's result, once one has raised.
_FALLBACKS = {"hash": 0, "visible": False, "shapes": 0, "map": False, "collider": False}
_OF_COLLIDER = {"map": "map", "collider": "shape"}


def describe_game(game: Game[Any], match: MatchHandle) -> Any:
    """The result's callbacks and regions are kept by `match`."""
    if not isinstance(game, Game):
        raise InvalidGameError(f"{game!r} is not a Game")
    _claim_state(game, match)
    catalogue = game._catalogue
    inputs = game._input._layout
    try:
        entities = [_entity_type(game, index) for index in range(len(catalogue.entities))]
        effects = [_type(c.retcon_effect_type, kind._layout) for kind in catalogue.effects]
        requests = [_type(c.retcon_request_type, kind._layout) for kind in catalogue.requests]
        return to_c(
            c.retcon_game,
            name=game.name,
            version=game.version,
            settings=game.settings,
            requests_per_second=game.requests_per_second,
            input_size=inputs.size,
            input_fields=inputs.described,
            input_field_count=len(inputs.fields),
            entity_types=array(c.retcon_entity_type, entities),
            entity_type_count=len(entities),
            effect_types=array(c.retcon_effect_type, effects),
            effect_type_count=len(effects),
            request_types=array(c.retcon_request_type, requests),
            request_type_count=len(requests),
            regions=array(c.retcon_region, (region._described for region in game._regions)),
            region_count=len(game._regions),
            opaque=game._opaque_capacity is not None,
            opaque_capacity=game._opaque_capacity,
            **_callbacks(game, match),
        )
    except InvalidArgumentError as error:
        raise InvalidGameError(f"game {game.name!r}: {error}") from None


def _is_in_use(game: Game[Any]) -> bool:
    user = game._user()
    return user is not None and user.pointer is not None


def _claim_state(game: Game[Any], match: MatchHandle) -> None:
    if not game._regions and game._opaque_capacity is None:
        return
    if _is_in_use(game):
        gc.collect()  # a match that was dropped lives on in a cycle with its callbacks
    if _is_in_use(game):
        raise InvalidGameError(
            f"an open match has the regions or saves of game {game.name!r}: make a Game for each"
        )
    game._user = weakref.ref(match)
    match.kept.extend(game._regions)


def _type(struct: Any, layout: Layout, **members: object) -> Any:
    fields = {"fields": layout.described, "field_count": len(layout.fields)}
    try:
        return to_c(
            struct, name=layout.name, size=layout.size, **fields | layout.settings | members
        )
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{layout.role} {layout.name!r}: {error}") from None


def _entity_type(game: Game[Any], index: int) -> Any:
    layout = game._catalogue.entities[index]._layout
    rules = to_c(
        c.retcon_rules,
        layout.settings["rules"],
        filtered=("visible", index) in game._type_hooks,
        constrained=("constrain", index) in game._type_hooks,
        shaped=("shapes", index) in game._type_hooks,
    )
    return _type(c.retcon_entity_type, layout, rules=array(c.retcon_rules, [rules]))


def _callbacks(game: Game[Any], match: MatchHandle) -> dict[str, Any]:
    hooks = Hooks(game, match)
    given = {name for name, hook in game._hooks.items() if hook is not None}
    given |= {name for name, _ in game._type_hooks}

    def native(struct: Any, member: str, name: str) -> Any:
        return match.callback(struct, member, getattr(hooks, name), _FALLBACKS.get(name))

    collider = {
        member: native(c.retcon_collider, member, name)
        for name, member in _OF_COLLIDER.items()
        if name in given
    }
    callbacks = {name: native(c.retcon_game, name, name) for name in given - _OF_COLLIDER.keys()}
    return callbacks | {"collider": to_c(c.retcon_collider, **collider)}
