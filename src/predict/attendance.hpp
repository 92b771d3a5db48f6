#pragma once

#include <span>

#include "predict/replica.hpp"
#include "replicate/input_uplink.hpp"
#include "timeline/guesser.hpp"
#include "timeline/local_inputs.hpp"
#include "timeline/step_inputs.hpp"

namespace retcon::core {

// Who is in the match, and what they hold, as far as a client knows.
class Attendance {
 public:
  Attendance(const retcon_game& game, const Replica& replica, int players, const InputTable& inputs,
             const LocalInputs& local, const InputSender& sender, retcon_tick start_tick,
             EventQueue& events, Memory& memory);

  // A local player is taken to be present from `tick`, until the server says from when.
  void expect(int track, Tick tick) { local_since_[track] = tick; }
  // That player was present before the first tick, under another server.
  void carry_over(int player);
  // Takes the replica's news of players, and raises events for those who came or went.
  void update();
  // `follows_server` marks the first step from a state of the server's.
  void prepare(Tick tick, retcon_step& step, bool follows_server);

  [[nodiscard]] bool present(int player) const { return known_[player].present(); }

 private:
  // As in a row of the players' sheet.
  struct Known {
    [[nodiscard]] bool present() const { return joined != 0 && left == 0; }

    std::uint32_t joined = 0;
    std::uint32_t left = 0;
  };

  [[nodiscard]] bool hears_inputs() const { return replica_.sheets().inputs().slots > 0; }
  [[nodiscard]] Tick tick_of(std::uint32_t lane) const;
  void announce(int player, Known before, Known now);
  void add_late_taps(int track, Tick tick, InputWord* row) const;
  void guess(int player, Tick tick);

  const Replica& replica_;
  const InputTable& inputs_;
  const LocalInputs& local_;
  const InputSender& sender_;
  EventQueue& events_;
  Guesser guesser_;
  StepInputs step_inputs_;
  std::span<Known> known_;
  std::array<Tick, RETCON_MAX_PLAYERS> local_since_{};
  Tick first_heard_ = never;
};

}  // namespace retcon::core
