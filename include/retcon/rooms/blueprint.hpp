// What a room server needs to make any number of rooms of one game.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "retcon/match.hpp"

namespace retcon {

namespace detail {

// Keeps a game's exceptions out of the core.
struct Containment {
  using Fault = std::optional<std::string>;

  // The first exception's text goes to `fault`. While that is set, the game is not called.
  template <class Input>
  static Result<Match> create(Game<Input> game, const Options& options, Fault& fault) {
    contain(game.declared_, fault);
    return Match::create(game, options);
  }
  template <class Input>
  static bool has_entities_only(const Game<Input>& game) {
    return !game.declared_.opaque && game.declared_.regions.empty();
  }
  static void contain(Declaration& declared, Fault& fault);
};

}  // namespace detail

namespace rooms {

// Random, and from 1 to 2^53 - 1, so that JSON holds it and a token fits no later room.
using RoomId = std::uint64_t;

class Room;

// Unlike elsewhere, the game's callbacks may throw: that closes their room.
struct Blueprint {
  // `make` returns a Game with regions and opaque state of its own. Rooms run side by side, so
  // whatever else their callbacks share must be safe for threads.
  template <std::invocable Make>
  Blueprint(Make make, Options room_options)
      : options(std::move(room_options)),
        create_([make = std::move(make)](const Options& seated, detail::Containment::Fault& fault) {
          return detail::Containment::create(make(), seated, fault);
        }) {}

  // For a game whose state is all in entities.
  template <class Input>
  Blueprint(const Game<Input>& game, Options room_options)
      : Blueprint([game] { return game; }, std::move(room_options)) {
    if (options.mode == Mode::relay || detail::Containment::has_entities_only(game)) return;
    create_ = [](const Options& /*seated*/,
                 detail::Containment::Fault& /*fault*/) -> Result<Match> {
      return tl::make_unexpected(Error{RETCON_INVALID_GAME,
                                       "rooms would share this game's regions or saves: give the "
                                       "blueprint a function that makes a game for each"});
    };
  }

  // Of Mode::server or Mode::relay. The server sets `machine` and `nonce`.
  Options options;
  // May be empty. Takes and sends messages, kicks, and so on. What it leaves is thrown away, except
  // for events, which become notices.
  std::function<void(RoomId, Match&)> after_update;

 private:
  friend class Room;

  std::function<Result<Match>(const Options&, detail::Containment::Fault&)> create_;
};

}  // namespace rooms
}  // namespace retcon
