// A room of wandering entities and the clients who see them, for any design of server to be
// measured in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bench_meter.hpp"
#include "bench_motion.hpp"
#include "retcon/options.hpp"

namespace retcon::tool::room {

inline constexpr int tick_rate = 30;
inline constexpr int warm_up_ticks = 40;  // for handshakes and first states
inline constexpr int measured_ticks = 45;
inline constexpr int all_ticks = warm_up_ticks + measured_ticks;
inline constexpr double reach = 4096;
inline constexpr double precision = 0.001;

struct Plan {
  int entities = 250;
  int clients = 250;
  // In metres. If it is not 0, each client controls the entity of its number and sees only so far.
  double sight = 0;
};

using Bytes = std::span<const std::uint8_t>;

struct Pad {
  std::int8_t x;
  std::int8_t y;
  std::uint8_t buttons;
};

// What a client holds. The entities do not heed it.
Pad pad_of(MachineId client, std::int64_t tick);

struct Letter {
  MachineId machine;  // the other end
  std::vector<std::uint8_t> bytes;
};

// Stands in for a socket.
struct Outbox {
  void send(MachineId to, Bytes datagram) {
    bytes += static_cast<std::int64_t>(datagram.size());
    ++packets;
    if (letters != nullptr) letters->push_back({to, {datagram.begin(), datagram.end()}});
  }

  std::vector<Letter>* letters = nullptr;  // null: datagrams are only counted
  std::int64_t bytes = 0;
  std::int64_t packets = 0;
};

// A server or a client.
class Endpoint {
 public:
  virtual ~Endpoint() = default;
  // Called once a tick. The same calls must send the same datagrams.
  virtual void update(std::int64_t now_us, std::span<const Letter> arrived, Outbox& outbox) = 0;
  // 0 if it keeps no count.
  [[nodiscard]] virtual std::int64_t memory_bytes() const { return 0; }
};

// Hears what clients have decoded.
class Audit {
 public:
  Audit(const Plan& plan, const Motion& motion) : plan_(plan), motion_(motion) {}

  // Only some clients are asked, since it takes longer than decoding.
  static bool covers(MachineId client) { return client % sampling == 0; }
  void note(MachineId client, std::int64_t tick, std::size_t entity, const Pose& pose);
  // Poses that were not where the entity was, within the precision, or were well out of sight.
  [[nodiscard]] std::int64_t wrong() const { return wrong_; }
  // Of those in sight.
  [[nodiscard]] double share_arrived() const;

 private:
  static constexpr int sampling = 25;
  // The last ticks are still on their way when the run ends.
  static constexpr int audited_ticks = measured_ticks - 10;

  [[nodiscard]] bool is_within(double sights, MachineId client, std::int64_t tick,
                               std::size_t entity) const;

  Plan plan_;
  const Motion& motion_;
  std::int64_t arrived_ = 0;
  std::int64_t wrong_ = 0;
};

struct Design {
  const char* name;
  // The meter is running during each update, and the server stops it for the game's own step.
  std::unique_ptr<Endpoint> (*make_server)(const Plan& plan, const Motion& motion, Meter& meter);
  std::unique_ptr<Endpoint> (*make_client)(const Plan& plan, MachineId id, Audit& audit);
};

extern const Design retcon_design;
extern const Design baseline_design;

// Plays the room once with real clients over simulated links, and keeps what reached the server.
// A fresh server can then be timed on that alone, without the clients emptying the caches.
class Recording {
 public:
  Recording(const Design& design, const Plan& plan);

  void replay();

  [[nodiscard]] const Plan& plan() const { return plan_; }
  // Each tick counts with the best time of any replay, which leaves out other processes' turns.
  [[nodiscard]] double us_per_tick() const;
  // UDP payload to all clients together.
  [[nodiscard]] double bytes_per_tick() const;
  [[nodiscard]] double packets_per_tick() const;
  [[nodiscard]] double share_arrived() const { return share_arrived_; }
  [[nodiscard]] std::int64_t memory_bytes() const { return memory_bytes_; }

 private:
  Design design_;
  Plan plan_;
  Motion motion_;
  std::vector<std::vector<Letter>> arrivals_;  // by tick
  Outbox sent_;                                // in the measured ticks
  std::vector<double> best_us_;
  double share_arrived_ = 0;
  std::int64_t memory_bytes_ = 0;
};

}  // namespace retcon::tool::room
