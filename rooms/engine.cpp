// Starting and stopping, and the calls that come from outside.
#include "engine.hpp"

#include <sodium.h>

#include <algorithm>

#include "basics.hpp"

namespace retcon::rooms {
namespace {

RoomId draw_room_id() {
  RoomId bits = 0;
  randombytes_buf(&bits, sizeof bits);
  return bits % ((RoomId{1} << 53) - 1) + 1;
}

}  // namespace

Host::Engine::Slot::Slot(std::unique_ptr<Room> created)
    : room(std::move(created)),
      taken(room->info().seats),
      passes(room->info().seats),
      waiting(room->info().seats),
      info(room->info()),
      due_us(steady_us()) {}

Host::Engine::Engine(HostOptions settings, std::unique_ptr<BatchSocket> socket, Gate gate)
    : settings_(std::move(settings)), socket_(std::move(socket)), gate_(std::move(gate)) {}

void Host::Engine::start() {
  threads_.emplace_back([this] { receive_until_stopped(); });
  for (int i = 0; i < settings_.threads; ++i)
    threads_.emplace_back([this] { work_until_stopped(); });
}

Host::Engine::~Engine() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  for (Lookout& lookout : lookouts_) lookout.alarm.notify_all();
  lookout_wanted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

Result<RoomInfo> Host::Engine::create(const Blueprint& blueprint, std::string kind) {
  auto room = Room::create(blueprint, {.id = draw_room_id(), .kind = std::move(kind)}, settings_);
  if (!room) return tl::make_unexpected(room.error());
  auto slot = std::make_unique<Slot>(std::move(*room));
  RoomInfo info = slot->info;
  {
    const Lock lock(mutex_);
    if (draining_) return refusal("the server is draining", RETCON_OUT_OF_ORDER);
    if (std::ssize(slots_) == settings_.max_rooms) {
      return refusal("max_rooms is " + std::to_string(settings_.max_rooms), RETCON_BUFFER_FULL);
    }
    if (seats_ + info.seats > settings_.max_seats) {
      return refusal("max_seats is " + std::to_string(settings_.max_seats), RETCON_BUFFER_FULL);
    }
    const auto [place, is_new] = slots_.try_emplace(info.id, std::move(slot));
    if (!is_new) return refusal("the id that was drawn is in use", RETCON_BUFFER_FULL);
    agenda_.emplace(place->second->due_us, place->second.get());
    alert_lookouts();
    seats_ += info.seats;
    ++stats_.rooms_created;
  }
  tell({.event = "room_created", .message = info.kind, .room = info.id});
  return info;
}

bool Host::Engine::close(RoomId id) {
  const Lock lock(mutex_);
  const auto found = slots_.find(id);
  if (found == slots_.end()) return false;
  found->second->closing = true;
  bring_forward(*found->second, steady_us());
  return true;
}

std::vector<RoomInfo> Host::Engine::rooms() {
  const Lock lock(mutex_);
  std::vector<RoomInfo> all;
  all.reserve(slots_.size());
  for (const auto& [id, slot] : slots_) all.push_back(slot->info);
  return all;
}

HostStats Host::Engine::stats() {
  const Lock lock(mutex_);
  return stats_;
}

bool Host::Engine::healthy() {
  const Lock lock(mutex_);
  const std::int64_t long_ago_us = steady_us() - 5 * us_per_second;
  const auto stuck = std::ranges::count_if(slots_, [&](const auto& entry) {
    return entry.second->turn_began_us != 0 && entry.second->turn_began_us < long_ago_us;
  });
  return stuck < settings_.threads && (agenda_.empty() || agenda_.begin()->first > long_ago_us);
}

void Host::Engine::count_sent(std::int64_t offered, const BatchSocket::Sent& sent) {
  stats_.sent_packets += sent.packets;
  stats_.sent_bytes += sent.bytes;
  stats_.send_calls += sent.calls;
  stats_.unsent_packets += offered - sent.packets;
}

void Host::Engine::tell(const Notice& notice) const {
  if (settings_.notice) settings_.notice(notice);
}

}  // namespace retcon::rooms
