// A game under test, of which `check` and `profile` make as many instances as they need.
#pragma once

#include <concepts>
#include <functional>
#include <string_view>
#include <utility>

#include "retcon/match.hpp"

namespace retcon::testkit {

class Subject {
 public:
  // `make` returns a Game whose regions and opaque state are as at the start of a match. Each
  // instance's match is destroyed before the next call, except while a server with more than
  // RETCON_MAX_PLAYERS players is recorded: the rest of them need clients.
  template <std::invocable Make>
  Subject(Make make)
      : create_([make](const Options& options) { return Match::create(make(), options); }),
        play_([make](const Recording& recording, PlaybackOptions options) {
          return Match::play(make(), recording, std::move(options));
        }) {}

  // For a game whose state is all in entities.
  template <class Input>
  Subject(const Game<Input>& game) : Subject([game] { return game; }) {}

  [[nodiscard]] Result<Match> create(const Options& options) const { return create_(options); }
  [[nodiscard]] Result<Match> play(const Recording& recording, PlaybackOptions options) const {
    return play_(recording, std::move(options));
  }

 private:
  std::function<Result<Match>(const Options&)> create_;
  std::function<Result<Match>(const Recording&, PlaybackOptions)> play_;
};

// Each may be empty.
struct Hooks {
  // Only while recording: sets input and makes requests, for a game that has no `sample`.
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
