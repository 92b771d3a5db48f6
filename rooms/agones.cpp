#include "agones.hpp"

#include "basics.hpp"
#include "json.hpp"

namespace retcon::rooms {

Agones::Agones(const Host& host, const AgonesOptions& settings, int idle_ms, Log log)
    : host_(host),
      period_(settings.period_ms),
      idle_us_(idle_ms * us_per_ms),
      log_(std::move(log)),
      client_("127.0.0.1", settings.port) {
  constexpr time_t patience_seconds = 2;
  client_.set_connection_timeout(patience_seconds);
  client_.set_read_timeout(patience_seconds);
  client_.set_write_timeout(patience_seconds);
  thread_ = std::thread([this] { run(); });
}

Agones::~Agones() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  thread_.join();
}

void Agones::run() {
  for (bool stopping = false; !stopping;) {
    report();
    std::unique_lock lock(mutex_);
    stopping = stop_.wait_for(lock, period_, [this] { return stopping_; });
  }
  // If this is lost, the silence of the health calls has the same effect.
  if (post("/shutdown")) log_({.event = "agones", .message = "shutdown"});
}

// The SDK's sidecar may start after the server, so whatever fails is tried again in each period.
void Agones::report() {
  if (!ready_) {
    ready_ = post("/ready");
    if (!ready_) return;
    log_({.event = "agones", .message = "ready"});
  }
  if (host_.healthy()) post("/health");

  const std::string state = read_state();
  const bool has_rooms = !host_.rooms().empty();
  // Agones may remove a server that is only Ready, with whatever rooms it has.
  if (!allocated_ && state != "Shutdown" &&
      (state == "Allocated" || (has_rooms && post("/allocate")))) {
    allocated_ = true;
    needed_us_ = steady_us();
    log_({.event = "agones", .message = "allocated"});
  }
  if (has_rooms) needed_us_ = steady_us();
  if (state == "Shutdown" || (allocated_ && steady_us() - needed_us_ > idle_us_)) done_ = true;
}

bool Agones::post(const std::string& path) {
  return succeeded(path, client_.Post(path, std::string("{}"), "application/json"));
}

// Empty if it is not known.
std::string Agones::read_state() {
  const httplib::Result result = client_.Get("/gameserver");
  if (!succeeded("/gameserver", result)) return {};
  const Json game_server = Json::parse(result->body, nullptr, false);
  const auto status = game_server.find("status");
  if (status == game_server.end()) return {};
  const auto state = status->find("state");
  return state != status->end() && state->is_string() ? state->get<std::string>() : "";
}

// An outage is logged once.
bool Agones::succeeded(const std::string& path, const httplib::Result& result) {
  const bool good = result && result->status == 200;
  if (good && path == failing_path_) failing_path_.clear();
  if (good || !failing_path_.empty()) return good;
  failing_path_ = path;
  const std::string cause =
      result ? "status " + std::to_string(result->status) : httplib::to_string(result.error());
  log_({Notice::Level::warning, "agones_failed", path + ": " + cause});
  return false;
}

}  // namespace retcon::rooms
