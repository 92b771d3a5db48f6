// A server's life, from its checks at the start to its draining.
#include <chrono>
#include <optional>
#include <thread>

#include "agones.hpp"
#include "api.hpp"
#include "basics.hpp"
#include "log.hpp"
#include "retcon/rooms.hpp"
#include "room.hpp"

namespace retcon::rooms {
namespace {

void wait_for(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

void wait_until_empty(const Host& host, int limit_ms) {
  const std::int64_t deadline_us = steady_us() + limit_ms * us_per_ms;
  wait_for([&] { return host.rooms().empty() || steady_us() >= deadline_us; });
}

Result<> check_service(const ServiceOptions& settings) {
  if (settings.api_secret.size() < min_secret_bytes) {
    return refusal("api_secret: must have at least 16 bytes");
  }
  if (settings.agones && (settings.agones->port < 1 || settings.agones->port > UINT16_MAX ||
                          settings.agones->period_ms < 1)) {
    return refusal("agones: needs a port from 1 to 65535, and a period above 0");
  }
  for (const auto& [name, blueprint] : settings.kinds) {
    const auto trial = Room::create(blueprint, {}, settings.host);
    if (!trial) return refusal("kind " + name + ": " + trial.error().message, trial.error().status);
    if ((*trial)->info().seats > settings.host.max_seats)
      return refusal("max_seats: is too few for one room of kind " + name);
  }
  return {};
}

}  // namespace

Result<> serve(ServiceOptions settings, const std::function<bool()>& should_stop) {
  if (Result<> checked = check_service(settings); !checked) return checked;
  if (!settings.host.notice) settings.host.notice = json_log();
  const Log& log = settings.host.notice;
  Result<Host> host = Host::open(settings.host);
  if (!host) return tl::make_unexpected(host.error());
  Api api(*host, settings);
  const Result<Endpoint> api_local = api.start();
  if (!api_local)
    return refusal("api_listen: " + api_local.error().message, api_local.error().status);

  Endpoint local = *Endpoint::parse(settings.host.listen);
  local.port = host->port();
  if (!settings.host.key) {
    log({Notice::Level::warning, "no_key", "anyone who knows a room's id can take any seat in it"});
  }
  log({.event = "listening", .message = local.text()});
  log({.event = "api_listening", .message = api_local->text()});
  std::optional<Agones> agones;
  if (settings.agones) agones.emplace(*host, *settings.agones, settings.host.idle_ms, log);
  wait_for([&] { return should_stop() || (agones && agones->done()); });

  host->drain();
  api.note_draining();
  log({.event = "draining", .message = "new rooms are refused"});
  wait_until_empty(*host, settings.drain_ms);
  for (const RoomInfo& room : host->rooms()) host->close(room.id);
  constexpr int farewell_ms = 5000;
  wait_until_empty(*host, farewell_ms);
  agones.reset();
  log({.event = "stopped", .message = "the server has drained"});
  return {};
}

}  // namespace retcon::rooms
