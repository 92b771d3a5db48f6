#include "arena/kill_cam.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "arena/arena.hpp"

namespace arena {
namespace {

retcon::Result<KillCam::Showing> cue(const Kill& kill, const retcon::Recording& recording) {
  const retcon::RecordingInfo info = recording.info();
  if (kill.tick < info.first_tick || kill.tick >= info.end_tick) {
    return tl::make_unexpected(retcon::Error{RETCON_BAD_RECORDING, "the kill is not in the clip"});
  }
  const retcon::Tick from = std::max(kill.tick - reel_ticks_before, info.first_tick);
  return retcon::Match::play(game(), recording).and_then([&](retcon::Match&& match) {
    return match.set_viewer(kill.killer, kill.behind_ms)
        .and_then([&] { return match.seek(from); })
        .map([&] {
          return KillCam::Showing{kill, std::move(match), from, info.end_tick};
        });
  });
}

}  // namespace

std::optional<Reel> KillCam::receive(retcon::Match& client) {
  std::optional<Reel> newest;
  while (const auto message = client.next_message()) {
    if (auto reel = splicer_.add(message->data)) newest = std::move(reel);
  }
  return newest;
}

retcon::Result<> KillCam::start(Reel reel) {
  tally_.largest_bytes = std::max(tally_.largest_bytes, reel.clip.size());
  auto cued =
      retcon::Recording::open(std::move(reel.clip)).and_then([&](const retcon::Recording& clip) {
        return cue(reel.kill, clip);
      });
  if (!cued) return give_up(cued.error());
  showing_ = std::move(*cued);
  ++tally_.started;
  return {};
}

retcon::Result<> KillCam::update(double seconds) {
  if (!showing_) return {};
  retcon::Match& match = showing_->match;
  if (auto status = match.update(std::llround(seconds * 1e6)); !status) {
    return give_up(status.error());
  }
  for (const retcon::Event& event : match.events()) {
    if (event.kind != retcon::EventKind::desync) continue;
    return give_up({RETCON_BAD_RECORDING, std::string(event.message)});
  }
  if (!match.active()) showing_.reset();
  return {};
}

bool KillCam::skip() {
  if (!showing_) return false;
  ++tally_.skipped;
  showing_.reset();
  return true;
}

retcon::Result<> KillCam::give_up(const retcon::Error& error) {
  ++tally_.failed;
  showing_.reset();
  return tl::make_unexpected(error);
}

}  // namespace arena
