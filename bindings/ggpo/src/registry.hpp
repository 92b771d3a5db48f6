#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "session.hpp"

namespace retcon::ggpo {

// The open sessions. A handle is a number that is never used again, so a closed one finds nothing.
class Registry {
 public:
  // It is never destroyed, as a game may close its session from a static's destructor.
  static Registry& instance() {
    static auto* const registry = new Registry;
    return *registry;
  }

  GGPOSession* add(std::shared_ptr<Session> session) {
    const std::scoped_lock lock(mutex_);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed.
    auto* const handle = reinterpret_cast<GGPOSession*>(++last_number_);
    sessions_[handle] = std::move(session);
    return handle;
  }

  // Null if there is none.
  std::shared_ptr<Session> find(GGPOSession* handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = sessions_.find(handle);
    return found != sessions_.end() ? found->second : nullptr;
  }

  std::shared_ptr<Session> take(GGPOSession* handle) {
    const std::scoped_lock lock(mutex_);
    auto entry = sessions_.extract(handle);
    return entry ? std::move(entry.mapped()) : nullptr;
  }

 private:
  std::mutex mutex_;
  std::map<GGPOSession*, std::shared_ptr<Session>> sessions_;
  std::uintptr_t last_number_ = 0;
};

}  // namespace retcon::ggpo
