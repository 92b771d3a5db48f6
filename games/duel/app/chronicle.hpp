// Remembers what happened in a match, to tell the player during it and afterwards.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "duel/app/connection.hpp"
#include "window/notice.hpp"
#include "window/tuning.hpp"

namespace duel {

class Chronicle {
 public:
  Chronicle(Connection& connection, int player) : connection_(connection), player_(player) {}

  // Takes the new events, and prints those that matter. Call it after each advance.
  void update();

  // What to show across the screen now.
  [[nodiscard]] std::optional<window::Notice> notice() const;
  // The match finished or was left, with no desync and no refusal.
  [[nodiscard]] bool went_well() const;
  [[nodiscard]] std::string summary(const window::Tuning& tuning) const;

 private:
  [[nodiscard]] const char* outcome() const;

  Connection& connection_;
  int player_;
  std::optional<std::string> desync_;
  std::optional<std::string> refusal_;
  std::optional<std::string> opponent_left_;
  std::string ending_;
  std::optional<retcon::Tick> stuck_at_;
  retcon::LinkStats link_ = {};  // as last seen while connected
  // Of play alone, without the handshake and the farewell.
  double started_ms_ = 0;
  std::int64_t bytes_at_start_ = 0;
  double bytes_per_second_ = 0;
};

}  // namespace duel
