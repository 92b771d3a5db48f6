// Reads a recording. recording.h describes each call and member.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "retcon/detail/sized_struct.hpp"
#include "retcon/event.hpp"
#include "retcon/recording.h"
#include "retcon/result.hpp"

namespace retcon {

using RecordingInfo = retcon_recording_info;
using Figure = retcon_figure;

enum class Clip : std::uint32_t { whole = 0, bare = RETCON_CLIP_BARE };

enum class Activity : retcon_activity {
  other = RETCON_ACTIVITY_OTHER,
  restore = RETCON_ACTIVITY_RESTORE,
  step = RETCON_ACTIVITY_STEP,
  save = RETCON_ACTIVITY_SAVE
};

struct PlaybackOptions {
  retcon_allocator allocator = {};
  int max_steps_per_update = 0;
  int min_rollback_ticks = 0;
  int max_rollback_ticks = 0;
  int rollback_every_ticks = 0;
  std::function<void(Activity)> activity = {};
};

namespace detail {

// But for `activity`.
inline retcon_playback_options describe(const PlaybackOptions& options) {
  return {sizeof(retcon_playback_options),
          options.allocator,
          options.max_steps_per_update,
          options.min_rollback_ticks,
          options.max_rollback_ticks,
          options.rollback_every_ticks,
          nullptr,
          nullptr};
}

}  // namespace detail

// Its matches share its bytes, and may outlive it.
class Recording {
 public:
  static Result<Recording> open(std::vector<std::byte> bytes) {
    auto shared = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
    retcon_recording* handle = nullptr;
    return detail::checked(retcon_recording_open, shared->data(), shared->size(), nullptr, &handle)
        .map([&] { return Recording(std::move(shared), handle); });
  }

  [[nodiscard]] RecordingInfo info() const {
    auto info = detail::sized<RecordingInfo>();
    retcon_recording_describe(handle_.get(), &info);
    return info;
  }
  [[nodiscard]] std::span<const std::byte> bytes() const { return *bytes_; }

  // Either call may be empty. They must not throw.
  Result<> read_log(std::function<void(const Figure&)> figure,
                    std::function<void(const Event&)> event = {}) {
    struct Calls {
      decltype(figure)& on_figure;
      decltype(event)& on_event;
    } calls{figure, event};
    const auto hear_figure = [](void* context, const Figure* raw) noexcept {
      if (const auto& call = static_cast<Calls*>(context)->on_figure) call(*raw);
    };
    const auto hear_event = [](void* context, const retcon_event* raw) noexcept {
      if (const auto& call = static_cast<Calls*>(context)->on_event) call(detail::typed(*raw));
    };
    return detail::checked(retcon_recording_read_log, handle_.get(), &calls, hear_figure,
                           hear_event);
  }

  Result<Difference> compare(Recording& other) {
    auto difference = detail::sized<Difference>();
    return detail::checked(retcon_recording_compare, handle_.get(), other.handle_.get(),
                           &difference)
        .map([&] { return difference; });
  }

 private:
  friend class Match;

  struct Close {
    void operator()(retcon_recording* handle) const { retcon_recording_close(handle); }
  };

  Recording(std::shared_ptr<const std::vector<std::byte>> bytes, retcon_recording* handle)
      : bytes_(std::move(bytes)), handle_(handle) {}

  std::shared_ptr<const std::vector<std::byte>> bytes_;
  std::unique_ptr<retcon_recording, Close> handle_;
};

}  // namespace retcon
