#include "retcon/rooms/host.hpp"

#include <algorithm>
#include <thread>

#include "basics.hpp"
#include "engine.hpp"

namespace retcon::rooms {
namespace {

Result<> check_host(const HostOptions& settings, const Endpoint& local) {
  if (!settings.key && !settings.open_without_key && !local.is_loopback()) {
    return refusal("listen: beyond loopback, a server needs a key or open_without_key");
  }
  if (settings.threads < 0) return refusal("threads: must be 0 or more");
  if (settings.max_rooms < 1) return refusal("max_rooms: must be 1 or more");
  if (settings.max_seats < 1 || settings.max_seats >= RETCON_MAX_SESSIONS) {
    return refusal("max_seats: must be from 1 to " + std::to_string(RETCON_MAX_SESSIONS - 1));
  }
  if (settings.idle_ms < 1) return refusal("idle_ms: must be 1 or more");
  if (settings.overload_ms < 1) return refusal("overload_ms: must be 1 or more");
  return {};
}

}  // namespace

Result<Host> Host::open(HostOptions settings) {
  const Result<Endpoint> local = Endpoint::parse(settings.listen);
  if (!local) return refusal("listen: " + local.error().message);
  if (const Result<> checked = check_host(settings, *local); !checked) {
    return tl::make_unexpected(checked.error());
  }
  if (settings.threads == 0) {
    settings.threads = static_cast<int>(std::max(2U, std::thread::hardware_concurrency()));
  }
  const Key key = settings.key.value_or(Key{});
  // The gate opens a session before the host can refuse its seat, so it needs one to spare.
  Result<Gate> gate =
      Gate::create({.max_sessions = settings.max_seats + 1, .machine = server, .token_key = &key});
  if (!gate) return tl::make_unexpected(gate.error());
  auto socket = BatchSocket::open(*local);
  if (!socket) return refusal("listen: " + socket.error().message, socket.error().status);
  auto engine = std::make_unique<Engine>(std::move(settings), std::move(*socket), std::move(*gate));
  engine->start();
  return Host(std::move(engine));
}

Host::Host(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}
Host::Host(Host&&) noexcept = default;
Host& Host::operator=(Host&&) noexcept = default;
Host::~Host() = default;

std::uint16_t Host::port() const { return engine_->port(); }
Result<RoomInfo> Host::create(const Blueprint& blueprint, std::string kind) {
  return engine_->create(blueprint, std::move(kind));
}
bool Host::close(RoomId id) { return engine_->close(id); }
void Host::drain() { engine_->drain(); }
std::vector<RoomInfo> Host::rooms() const { return engine_->rooms(); }
HostStats Host::stats() const { return engine_->stats(); }
bool Host::healthy() const { return engine_->healthy(); }

}  // namespace retcon::rooms
