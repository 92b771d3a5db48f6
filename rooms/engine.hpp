// The threads of a host. One receives and decrypts. The others each take the room that is due
// first, so a slow room holds up one thread and no other room.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "batch_socket.hpp"
#include "inbox.hpp"
#include "retcon/rooms/host.hpp"
#include "room.hpp"

namespace retcon::rooms {

class Host::Engine {
 public:
  Engine(HostOptions settings, std::unique_ptr<BatchSocket> socket, Gate gate);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  void start();

  [[nodiscard]] std::uint16_t port() const { return socket_->port(); }
  Result<RoomInfo> create(const Blueprint& blueprint, std::string kind);
  bool close(RoomId id);
  void drain() { draining_ = true; }
  std::vector<RoomInfo> rooms();
  HostStats stats();
  bool healthy();

 private:
  // Changed only under the gate's lock.
  struct Pass {
    std::atomic<Gate::Session> session = 0;
    std::atomic<std::int64_t> expires_unix_s = 0;
  };

  struct Slot {
    explicit Slot(std::unique_ptr<Room> created);

    // These two belong to the thread that has the turn.
    std::unique_ptr<Room> room;
    Inbox taken;
    std::vector<Pass> passes;  // by seat

    Inbox waiting;
    RoomInfo info;
    std::int64_t due_us = 0;
    std::int64_t turn_began_us = 0;  // 0 between turns
    bool wakes_for_mail = true;
    bool closing = false;
  };
  using Agenda = std::set<std::pair<std::int64_t, Slot*>>;
  using Lock = std::unique_lock<std::mutex>;

  // An idle worker that will look at the agenda some time after its first room is due.
  struct Lookout {
    std::int64_t patience_us;
    bool manned = false;
    std::int64_t until_us = 0;
    std::condition_variable alarm = {};
  };

  void receive_until_stopped();
  bool admit(const Gate::Arrival& arrival, std::int64_t now_us, std::int64_t unix_s);
  void bring_forward(Slot& slot, std::int64_t due_us);

  void work_until_stopped();
  Agenda::node_type await_turn(Lock& lock);
  void send_all(Slot& slot, std::span<Parcel> parcels, std::int64_t now_us);
  void close_spent_sessions(Slot& slot);
  void alert_lookouts();
  void schedule(Agenda::node_type entry, std::int64_t due_us);
  void count_sent(std::int64_t offered, const BatchSocket::Sent& sent);
  void remove(Slot& slot, Ending ending, Lock& lock);
  void tell(const Notice& notice) const;

  const HostOptions settings_;
  const std::unique_ptr<BatchSocket> socket_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> stopping_ = false;

  std::mutex gate_mutex_;  // taken before the other; sealing needs neither
  Gate gate_;

  std::mutex mutex_;
  std::map<RoomId, std::unique_ptr<Slot>> slots_;
  Agenda agenda_;  // the rooms that are between turns
  int seats_ = 0;
  HostStats stats_;
  // Waking a thread costs about as much as a turn. So the first idle worker takes rooms on time,
  // the second steps in only when they are overdue, and the rest sleep.
  std::array<Lookout, 2> lookouts_{{{0}, {2000}}};
  std::condition_variable lookout_wanted_;

  std::vector<std::thread> threads_;
};

}  // namespace retcon::rooms
