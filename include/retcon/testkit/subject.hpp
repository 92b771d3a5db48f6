// A game under test, of which `check`, `profile` and `soak` make as many instances as they need.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include "retcon/match.hpp"

namespace retcon::testkit {

// A tick that has become final.
struct Confirmation {
  static constexpr int max_players = 64;

  Tick tick = 0;
  std::uint64_t present = 0;  // a bit for each of the first players
  std::uint64_t hash = 0;

  bool operator==(const Confirmation&) const = default;
};

class Subject {
 public:
  using Listener = std::function<void(const Confirmation&)>;
  using Create = std::function<Result<Match>(const Options&, const Listener&)>;
  using Play = std::function<Result<Match>(const Recording&, PlaybackOptions)>;

  // For a game that makes its own matches, as `create` and `play` do.
  Subject(Create create, Play play) : create_(std::move(create)), play_(std::move(play)) {}

  // `make` returns a Game whose regions and opaque state are as at the start of a match. Each
  // instance's match is destroyed before the next call, except in `soak`, and while a server with
  // more than RETCON_MAX_PLAYERS players is recorded: the rest of them need clients.
  template <std::invocable Make>
  Subject(Make make)
      : create_([make](const Options& options, const Listener& listener) {
          auto game = make();
          if (listener) listen(game, listener);
          return Match::create(game, options);
        }),
        play_([make = std::move(make)](const Recording& recording, PlaybackOptions options) {
          return Match::play(make(), recording, std::move(options));
        }) {}

  // For a game whose state is all in entities.
  template <class Input>
  Subject(const Game<Input>& game) : Subject([game] { return game; }) {}

  // A listener takes the place of the game's `confirmed`.
  [[nodiscard]] Result<Match> create(const Options& options, const Listener& listener = {}) const {
    return create_(options, listener);
  }
  [[nodiscard]] Result<Match> play(const Recording& recording, PlaybackOptions options) const {
    return play_(recording, std::move(options));
  }

 private:
  template <class Input>
  static void listen(Game<Input>& game, const Listener& listener) {
    game.confirmed([listener](const View& /*view*/, const Step<Input>& step, std::uint64_t hash) {
      std::uint64_t present = 0;
      for (int player = 0; player < step.players() && player < Confirmation::max_players;
           ++player) {
        if (step.present(player)) present |= std::uint64_t{1} << player;
      }
      listener({step.tick(), present, hash});
    });
  }

  Create create_;
  Play play_;
};

// Each may be empty.
struct Hooks {
  // Not in a playback: sets input and makes requests, for a game that has no `sample`.
  std::function<void(Match&)> before_update = {};
  // In every match: carries out tasks, for a game that has no `step`.
  std::function<void(Match&)> after_update = {};
  std::function<void(std::string_view stage, double share_done)> progress = {};
};

// Plays `options.ticks` with every player on one machine, so that nothing is ever rolled back.
// Unless the options say otherwise it has up to 64 key frames, at least 30 ticks apart.
Result<Recording> record_alone(const Subject& subject, const Options& options,
                               const Hooks& hooks = {});

// The deepest rollback of a match with these options, or 8 if it has none.
int deepest_rollback_of(const Options& options);

}  // namespace retcon::testkit
