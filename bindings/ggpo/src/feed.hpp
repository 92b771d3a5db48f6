#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "inputs.hpp"
#include "retcon/transport.h"

namespace retcon::ggpo {

struct Seating {
  // The match's number for one of the game's players.
  [[nodiscard]] int in_match(int player) const { return is_swapped ? 1 - player : player; }

  std::array<retcon_machine, GGPO_MAX_PLAYERS> machines{};  // of the match's players
  bool is_swapped = false;                                  // only ever with two players
};

// A match whose step only writes down its inputs. The game runs them when it chooses, outside any
// call of Retcon's, and learns here which of the frames that it ran were guessed wrong.
// Players have the game's numbers, from 0.
class Feed {
 public:
  // Null if that failed, which has been reported.
  static std::unique_ptr<Feed> create(const Shape& shape, const Seating& seating,
                                      retcon_machine self, retcon_driver* driver);
  Feed(const Shape& shape, retcon_driver* driver) : shape_(shape), driver_(driver) {}

  [[nodiscard]] retcon_match* match() const { return match_.get(); }
  [[nodiscard]] retcon_phase phase() const { return retcon_match_phase(match()); }
  [[nodiscard]] retcon_link_stats link(retcon_machine machine) const;
  [[nodiscard]] retcon_player_stats player(int player) const;

  void connect(retcon_machine machine, const retcon_address& address) const;
  // Receives, corrects the inputs and sends. Returns the machines that were refused.
  std::vector<retcon_machine> exchange();
  // Goes on in a match of this machine's own, in which those players are flagged as gone. Returns
  // false if that failed, which has been reported.
  bool play_alone(int disconnect_flags);
  void set_input(int player, std::span<const std::byte> input, int delay_frames) const;
  // Adds the next frame, and returns false if it must wait.
  bool add_frame();
  [[nodiscard]] int frames() const { return frames_; }
  // Of one that a rollback can reach.
  [[nodiscard]] const Inputs& inputs(int frame) const { return inputs_[frame % inputs_.size()]; }
  // The earliest frame whose inputs have changed since the last call.
  std::optional<int> take_first_wrong() { return std::exchange(first_wrong_, {}); }

 private:
  bool start(const Seating& seating, retcon_machine self);
  void write_down(const retcon_step& step);

  Shape shape_;
  Seating seating_;
  retcon_driver* driver_;
  std::array<Inputs, 2 * GGPO_MAX_PREDICTION_FRAMES> inputs_;
  int frames_ = 0;
  int lasting_flags_ = 0;
  std::optional<int> first_wrong_;
  // A match must have some state, and the real one stays with the game.
  std::byte placeholder_{};
  std::unique_ptr<retcon_match, void (*)(retcon_match*)> match_{nullptr, retcon_match_destroy};
};

}  // namespace retcon::ggpo
