// One match and the policy on its life. It belongs to one thread at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "containment.hpp"
#include "inbox.hpp"
#include "retcon/rooms/host.hpp"

namespace retcon::rooms {

class Room {
 public:
  // The settings must outlive it.
  static Result<std::unique_ptr<Room>> create(const Blueprint& blueprint, RoomInfo info,
                                              const HostOptions& settings);

  // A turn is `update`, then all of `next_datagram`, then `account`.
  void update(const Inbox& inbox, std::int64_t now_us, bool draining);
  const Datagram* next_datagram() { return match_->next_datagram(); }
  void account(std::int64_t began_us, std::int64_t ended_us);

  // The first reason is the one that counts.
  void close(Ending ending, std::string cause);

  [[nodiscard]] const RoomInfo& info() const { return info_; }
  [[nodiscard]] std::int64_t due_us() const { return match_->next_update_us(); }
  // A running server has no use for a datagram before its next tick.
  [[nodiscard]] bool wakes_for_mail() const { return relays_ || info_.phase != Phase::running; }
  // Its match has had no client there for long enough to have said farewell to the last.
  [[nodiscard]] bool is_vacant(MachineId seat) const;
  // Empty until it may be removed.
  [[nodiscard]] std::optional<Ending> ending() const;
  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  Room(const Blueprint& blueprint, RoomInfo info, const HostOptions& settings);

  [[nodiscard]] bool is_connected(MachineId seat) const;
  void take_output();
  void report(const Event& event);
  void look_at_match();

  const HostOptions& settings_;
  std::function<void(RoomId, Match&)> after_update_;
  bool relays_;
  RoomInfo info_;
  Fault fault_;  // the match's callbacks point here
  std::optional<Match> match_;
  std::optional<Ending> ending_;
  std::string cause_;

  std::int64_t clock_us_;
  std::int64_t occupied_us_;
  std::vector<std::int64_t> connected_us_;  // when each seat last was
  std::int64_t period_began_us_;
  std::int64_t busy_us_ = 0;
  bool was_busy_ = false;
  bool has_started_ = false;
  int notices_in_period_ = 0;
};

}  // namespace retcon::rooms
