// Remembers what happened in a match, to tell the player during it and afterwards.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "window/connection.hpp"
#include "window/notice.hpp"
#include "window/tally.hpp"
#include "window/tuning.hpp"

namespace window {

class Chronicle {
 public:
  Chronicle(Connection& connection, const Program& program)
      : connection_(connection), program_(program), options_(program.options()) {}

  // Takes the new events, and prints those that matter. Call it after each advance.
  void update();
  Tally& tally() { return tally_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }

  // What to show across the screen now.
  [[nodiscard]] std::optional<Notice> notice() const;
  // The match finished or was left, with no desync and no refusal.
  [[nodiscard]] bool went_well() const;
  [[nodiscard]] std::string summary(const Tuning& tuning) const;

 private:
  void note(const retcon::testkit::LoggedEvent& event);
  [[nodiscard]] bool among_peers() const { return options_.mode != retcon::Mode::server; }
  [[nodiscard]] bool serving() const { return options_.machine == retcon::server; }
  [[nodiscard]] const char* outcome() const;
  [[nodiscard]] Rows netcode_rows() const;

  Connection& connection_;
  const Program& program_;
  retcon::Options options_;
  std::optional<std::string> desync_;
  std::optional<std::string> refusal_;
  std::optional<std::string> opponent_left_;
  std::string ending_;
  int congestions_ = 0;
  Tally tally_;
  std::optional<retcon::Tick> stuck_at_;
  retcon::LinkStats link_ = {};  // as last seen while connected
  // Of play alone, without the handshake and the farewell.
  double started_ms_ = 0;
  std::int64_t bytes_at_start_ = 0;
  double bytes_per_second_ = 0;
};

}  // namespace window
