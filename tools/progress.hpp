#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string_view>

namespace retcon::tool {

// One line on stderr, if that is a terminal. It is rubbed out at the end.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  [[nodiscard]] bool visible() const { return visible_; }

  void show(std::string_view stage, double share_done) {
    if (!visible_) return;
    const auto now = std::chrono::steady_clock::now();
    if (shown_ && now - shown_at_ < std::chrono::milliseconds(100)) return;
    shown_ = true;
    shown_at_ = now;
    std::fprintf(stderr, "\r%.*s: %.0f%%\x1b[K", static_cast<int>(stage.size()), stage.data(),
                 100 * std::clamp(share_done, 0.0, 1.0));
  }

  void clear() {
    if (shown_) std::fputs("\r\x1b[K", stderr);
    shown_ = false;
  }

 private:
  bool visible_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  std::chrono::steady_clock::time_point shown_at_;
};

}  // namespace retcon::tool
