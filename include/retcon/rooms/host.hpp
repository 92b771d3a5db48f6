// Many rooms on one UDP port, across a pool of threads. Link retcon::rooms.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "retcon/rooms/blueprint.hpp"
#include "retcon/secure.hpp"

namespace retcon::rooms {

// Something for a log. Its texts last only for the call.
struct Notice {
  enum class Level { info, warning, error };

  Level level = Level::info;
  std::string_view event;
  std::string_view message;
  RoomId room = 0;  // 0: none
  MachineId machine = no_machine;
};

struct HostOptions {
  std::string listen = "127.0.0.1:0";  // a numeric address; port 0 takes a free one
  // That of the connect tokens. Without one it is all zeros, so anyone can issue a token.
  std::optional<Key> key = {};
  bool open_without_key = false;  // allows that beyond loopback
  int threads = 0;                // that run rooms; 0: one for each core, and at least two
  int max_rooms = 1000;
  int max_seats = 8192;  // in all rooms together; below RETCON_MAX_SESSIONS
  int idle_ms = 60'000;  // a room without clients for this long is closed
  // A room that keeps a thread busy for over half of two such periods in a row is closed.
  int overload_ms = 1000;
  std::function<void(const Notice&)> notice = {};  // called from any thread; must not throw
};

struct RoomInfo {
  RoomId id = 0;
  std::string kind;
  Phase phase = Phase::connecting;
  int seats = 0;
  int clients = 0;
  Tick tick = 0;
  std::int64_t memory_bytes = 0;  // that its match has reserved
};

enum class Ending { finished, closed, idle, failed, overloaded };
inline constexpr std::array<std::string_view, 5> ending_names{"finished", "closed", "idle",
                                                              "failed", "overloaded"};

inline constexpr std::array<std::int64_t, 20> tick_bounds_us{
    25,   50,   75,   100,  150,  200,    300,    400,    500,     750,
    1000, 1500, 2000, 3000, 5000, 10'000, 20'000, 50'000, 100'000, 1'000'000};

// Totals since the host opened.
struct HostStats {
  std::int64_t rooms_created = 0;
  std::array<std::int64_t, ending_names.size()> rooms_ended = {};  // by Ending
  std::int64_t received_packets = 0;
  std::int64_t received_bytes = 0;
  std::int64_t receive_calls = 0;
  std::int64_t refused_packets = 0;  // forged, replayed, expired, malformed or for no seat
  std::int64_t shed_packets = 0;     // for a room whose inbox was full
  std::int64_t sent_packets = 0;
  std::int64_t sent_bytes = 0;
  std::int64_t send_calls = 0;
  std::int64_t unsent_packets = 0;  // that the system would not take
  // Turns in which a room's tick advanced, by the first of tick_bounds_us that they kept within.
  // A turn takes in datagrams, steps, encrypts and sends.
  std::array<std::int64_t, tick_bounds_us.size() + 1> ticks = {};
  std::int64_t tick_total_us = 0;
};

// Any thread may make any call, but a room's own callbacks must not destroy their host.
class Host {
 public:
  // Binds the port and starts the threads. The error names the option at fault.
  static Result<Host> open(HostOptions options);
  Host(Host&&) noexcept;
  Host& operator=(Host&&) noexcept;
  // Waits for the turns in progress, and says nothing to the clients: close the rooms first.
  ~Host();

  [[nodiscard]] std::uint16_t port() const;

  // `kind` is only a label. Fails with RETCON_BUFFER_FULL at either maximum, with
  // RETCON_OUT_OF_ORDER after `drain`, or as Match::create does.
  Result<RoomInfo> create(const Blueprint& blueprint, std::string kind = {});
  // Tells its clients, and then removes it. False if there is no such room.
  bool close(RoomId id);
  // Refuses new rooms from now on, and closes each as soon as it has no clients.
  void drain();

  [[nodiscard]] std::vector<RoomInfo> rooms() const;
  [[nodiscard]] HostStats stats() const;
  // False while some room has waited five seconds for a thread, or every thread is that long in one
  // turn.
  [[nodiscard]] bool healthy() const;

 private:
  class Engine;
  explicit Host(std::unique_ptr<Engine> engine);

  std::unique_ptr<Engine> engine_;
};

}  // namespace retcon::rooms
