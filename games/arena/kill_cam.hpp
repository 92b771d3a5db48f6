// Plays a reel as its killer saw it, in a match of its own beside the real one.
#pragma once

#include <cstddef>
#include <optional>

#include "arena/reel.hpp"
#include "retcon/match.hpp"

namespace arena {

class KillCam {
 public:
  struct Showing {
    Kill kill;
    retcon::Match match;  // take its effects
    retcon::Tick from = 0;
    retcon::Tick to = 0;

    // From 0 to 1.
    [[nodiscard]] double share_of(retcon::Tick tick) const {
      return static_cast<double>(tick - from) / static_cast<double>(to - from);
    }
  };

  struct Tally {
    int started = 0;
    int skipped = 0;
    int failed = 0;  // refused, or not played as recorded
    std::size_t largest_bytes = 0;
  };

  // Takes a client's messages. Returns a reel once it is whole.
  std::optional<Reel> receive(retcon::Match& client);
  // In place of any that is showing.
  retcon::Result<> start(Reel reel);
  // Call it once a frame.
  retcon::Result<> update(double seconds);
  // Returns false if none was showing.
  bool skip();

  // Null between reels.
  Showing* showing() { return showing_ ? &*showing_ : nullptr; }
  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  retcon::Result<> give_up(const retcon::Error& error);

  ReelSplicer splicer_;
  std::optional<Showing> showing_;
  Tally tally_;
};

}  // namespace arena
