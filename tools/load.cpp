// Fills rooms of a running server with bots, each a real client with a socket of its own.
#include <fmt/format.h>
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <list>
#include <random>
#include <thread>

#include "commands.hpp"
#include "games.hpp"
#include "load_report.hpp"
#include "retcon/udp.hpp"
#include "serve_config.hpp"

namespace retcon::tool {
namespace {

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

rooms::Endpoint target_of(const char* flag, const std::string& address) {
  Result<rooms::Endpoint> endpoint = rooms::Endpoint::parse(address);
  if (!endpoint) throw UsageError(fmt::format("{}: {}", flag, endpoint.error().message));
  if (endpoint->port == 0) throw UsageError(fmt::format("{}: must give the server's port", flag));
  if (endpoint->host == "0.0.0.0") endpoint->host = "127.0.0.1";
  if (endpoint->host == "::") endpoint->host = "::1";
  return *endpoint;
}

struct LoadClient {
  LoadClient(const Scenario& scenario, const Options& options, const rooms::Endpoint& target,
             const Token& token)
      : match(must(scenario.game->create(scenario, options, witness))),
        udp(must(Udp::open(rooms::Endpoint{local_host(target)}.text()))) {
    must(udp.use_token(token));
    must(udp.add_peer(server, target.text()));
  }

  static std::string local_host(const rooms::Endpoint& target) {
    if (target.is_loopback()) return target.host;
    return target.is_v6() ? "::" : "0.0.0.0";
  }

  // A frame that is late would send two ticks' inputs in one packet, and so spare the server.
  void make_up_missed_frames(std::int64_t frame_us) {
    constexpr int most_frames = 2;
    for (int frame = 0; frame < most_frames && playing; ++frame) {
      const std::int64_t missed_us = match.next_update_us();
      if (missed_us > Udp::now_us() - frame_us || !match.update(missed_us)) return;
      udp.send(match);
      ++late_frames;
    }
  }

  Witness witness;
  Match match;
  Udp udp;
  std::atomic<bool> playing = false;
  std::atomic<std::int64_t> late_frames = 0;
};

// Each has one frame a tick, and their frames are spread evenly, as strangers' would be.
void drive_clients(const std::stop_token& stop, const std::vector<LoadClient*>& clients,
                   const Scenario& scenario) {
  using Clock = std::chrono::steady_clock;
  const auto frame =
      Clock::duration(std::chrono::seconds(1)) / scenario.conditions.options.tick_rate;
  Clock::time_point due = Clock::now();
  for (bool active = true; active;) {
    const bool leaving = stop.stop_requested();
    active = !leaving;
    due = std::max(due, Clock::now() - frame);
    for (LoadClient* client : clients) {
      due += frame / std::ssize(clients);
      if (due - Clock::now() > std::chrono::milliseconds(2)) std::this_thread::sleep_until(due);
      if (leaving) client->match.leave();
      client->make_up_missed_frames(frame / std::chrono::microseconds(1));
      const bool updated = client->udp.update(client->match).has_value();
      after_update(*scenario.game, client->match, client->witness,
                   static_cast<double>(Udp::now_us()) / 1000);
      client->playing = updated && client->match.phase() == Phase::running;
      active = active || client->match.active();
    }
  }
}

// The rooms and their clients, which leave when it is destroyed.
class Swarm {
 public:
  Swarm(const RoomApi& api, const Scenario& scenario) : api_(api), scenario_(scenario) {}
  Swarm(const Swarm&) = delete;
  Swarm& operator=(const Swarm&) = delete;
  ~Swarm() {
    for (std::jthread& thread : threads_) thread.request_stop();
    threads_.clear();
    for (const rooms::RoomId room : rooms_) api_.close(room);
  }

  void add_room(const std::string& kind, const rooms::Endpoint& target, const Key& key) {
    const rooms::RoomId room = rooms_.emplace_back(api_.create(kind));
    Options options = scenario_.conditions.options;
    // It would be most of a bot's work, and changes nothing that the server is sent.
    if (options.mode == Mode::server)
      options.max_prediction_ticks = options.max_predicted_entities = 0;
    const std::int64_t now_s = std::time(nullptr);
    for (options.machine = 0; options.machine < options.players; ++options.machine) {
      options.nonce = std::random_device()();
      const Claims claims{.room = room,
                          .machine = options.machine,
                          .issued_unix_s = now_s,
                          .expires_unix_s = now_s + 600};
      clients_.emplace_back(scenario_, options, target, must(issue_token(key, claims)));
    }
  }

  void start(int threads) {
    std::vector<std::vector<LoadClient*>> shares(std::min(threads, size()));
    std::size_t next = 0;
    for (LoadClient& client : clients_) shares[next++ % shares.size()].push_back(&client);
    for (auto& share : shares) {
      threads_.emplace_back(drive_clients, std::move(share), std::cref(scenario_));
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(clients_.size()); }
  [[nodiscard]] int playing() const {
    int count = 0;
    for (const LoadClient& client : clients_) count += client.playing ? 1 : 0;
    return count;
  }
  [[nodiscard]] std::int64_t late_frames() const {
    std::int64_t count = 0;
    for (const LoadClient& client : clients_) count += client.late_frames;
    return count;
  }

 private:
  const RoomApi& api_;
  const Scenario& scenario_;
  std::vector<rooms::RoomId> rooms_;
  std::list<LoadClient> clients_;
  std::vector<std::jthread> threads_;
};

void allow_many_sockets() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void wait_seconds(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

}  // namespace

ExitStatus load(const LoadArguments& arguments) {
  if (!(arguments.seconds > 0)) throw UsageError("--seconds: must be above 0");
  ServeConfig config = load_serve_config(arguments.config);
  load_secrets(config);
  const rooms::ServiceOptions& settings = config.settings;
  const auto kind = arguments.kind ? config.kinds.find(*arguments.kind) : config.kinds.begin();
  if (kind == config.kinds.end() || (!arguments.kind && config.kinds.size() > 1)) {
    throw UsageError("--kind: must name one of the kinds in " + config.path);
  }
  const auto target = target_of("--server", arguments.server.value_or(settings.host.listen));
  const RoomApi api(target_of("--api", arguments.api.value_or(settings.api_listen)),
                    settings.api_secret);
  Swarm swarm(api, kind->second);
  const auto sample = [&] {
    return LoadSample{Udp::now_us(), std::clock(), swarm.late_frames(), api.metrics()};
  };
  allow_many_sockets();

  LoadRun run{.rooms = arguments.rooms,
              .tick_rate = kind->second.conditions.options.tick_rate,
              .empty = sample()};
  for (int room = 0; room < arguments.rooms; ++room) {
    swarm.add_room(kind->first, target, settings.host.key.value_or(Key{}));
  }
  run.clients = swarm.size();
  swarm.start(arguments.threads);
  const std::int64_t patience_us = Udp::now_us() + 30'000'000;
  while (swarm.playing() < run.clients) {
    if (Udp::now_us() > patience_us) {
      throw std::runtime_error(fmt::format("only {} of {} clients could join at {}",
                                           swarm.playing(), run.clients, target.text()));
    }
    wait_seconds(0.02);
  }
  // Histories fill in the first seconds, and only then is their memory resident.
  wait_seconds(std::min(arguments.seconds / 4, 10.0));
  constexpr int periods = 10;
  run.samples.push_back(sample());
  for (int period = 0; period < periods; ++period) {
    wait_seconds(arguments.seconds / periods);
    run.samples.push_back(sample());
  }
  run.playing = swarm.playing();
  return print_load_report(run, arguments.json);
}

}  // namespace retcon::tool
