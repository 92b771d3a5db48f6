// Who plays on each machine in this process: a person, or a bot. The local one yields to a person.
#pragma once

#include <map>
#include <optional>

#include "retcon/match.hpp"
#include "window/launch.hpp"

namespace window {

// Bot(seed, player, skill) has Input play(const View&, Tick).
template <class Bot>
class Seats {
 public:
  Seats(const Launch& launch, const retcon::Options& options) : local_(options.machine) {
    for (int player = 0; player < options.players; ++player) {
      const retcon::MachineId machine = retcon::testkit::machine_of_player(options, player);
      if (machine == local_ ? launch.bot : launch.role == Launch::Role::local) {
        bots_.try_emplace(machine, launch.seed, player, launch.skill);
      }
    }
  }

  [[nodiscard]] bool has_bot(retcon::MachineId machine) const { return bots_.contains(machine); }
  // Null if that machine has none.
  Bot* bot(retcon::MachineId machine) { return has_bot(machine) ? &bots_.at(machine) : nullptr; }

  // Call it in each frame with the person's input, and whether they are pressing anything.
  template <class Input>
  retcon::Result<> press(retcon::Match& match, const Input& input, bool pressing) {
    if (pressing) bots_.erase(local_);
    if (has_bot(local_)) return {};
    return match.set_input(input);
  }

  // Call it before each update, with what that machine's bot may see. Empty if it has none.
  auto bot_input(retcon::MachineId machine, const retcon::View& view, retcon::Tick tick) {
    const auto bot = bots_.find(machine);
    return bot != bots_.end() ? std::optional(bot->second.play(view, tick)) : std::nullopt;
  }

 private:
  retcon::MachineId local_;
  std::map<retcon::MachineId, Bot> bots_;
};

}  // namespace window
