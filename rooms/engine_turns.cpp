// What the workers do.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <limits>

#include "basics.hpp"
#include "engine.hpp"

namespace retcon::rooms {

void Host::Engine::work_until_stopped() {
  std::vector<Parcel> parcels(BatchSocket::batch);
  Lock lock(mutex_);
  while (Agenda::node_type entry = await_turn(lock)) {
    Slot& slot = *entry.value().second;
    Room& room = *slot.room;
    const std::int64_t began_us = slot.turn_began_us = steady_us();
    slot.due_us = std::numeric_limits<std::int64_t>::max();
    std::swap(slot.waiting, slot.taken);
    const bool closing = slot.closing;
    lock.unlock();

    if (closing) room.close(Ending::closed, "it was closed");
    room.update(slot.taken, began_us, draining_);
    slot.taken.clear();
    send_all(slot, parcels, began_us);
    close_spent_sessions(slot);
    const std::int64_t ended_us = steady_us();
    room.account(began_us, ended_us);
    const std::optional<Ending> ending = room.ending();
    // However often a match says that it has work, the other rooms get their turns.
    const std::int64_t due_us =
        next_beat_us(std::clamp(room.due_us(), ended_us + 1, ended_us + us_per_second));

    lock.lock();
    if (room.info().tick != slot.info.tick) {
      const std::int64_t spent_us = ended_us - began_us;
      ++stats_.ticks[std::ranges::lower_bound(tick_bounds_us, spent_us) - tick_bounds_us.begin()];
      stats_.tick_total_us += spent_us;
    }
    slot.info = room.info();
    slot.wakes_for_mail = room.wakes_for_mail();
    if (ending) {
      remove(slot, *ending, lock);
    } else {
      slot.turn_began_us = 0;
      schedule(std::move(entry), std::min(slot.due_us, due_us));
    }
  }
}

// Empty once the host stops.
Host::Engine::Agenda::node_type Host::Engine::await_turn(Lock& lock) {
  while (!stopping_) {
    const std::int64_t now_us = steady_us();
    const std::int64_t due_us = agenda_.empty() ? now_us + us_per_second : agenda_.begin()->first;
    auto* const post = std::ranges::find(lookouts_, false, &Lookout::manned);
    if (due_us <= now_us) {
      // This turn may never end.
      if (std::ranges::none_of(lookouts_, &Lookout::manned)) lookout_wanted_.notify_one();
      return agenda_.extract(agenda_.begin());
    }
    if (post == lookouts_.end()) {
      lookout_wanted_.wait(lock);
      continue;
    }
    post->manned = true;
    post->until_us = due_us + post->patience_us;
    post->alarm.wait_for(lock, std::chrono::microseconds(post->until_us - now_us));
    post->manned = false;
  }
  return {};
}

void Host::Engine::alert_lookouts() {
  for (Lookout& lookout : lookouts_) {
    const std::int64_t wanted_us = agenda_.begin()->first + lookout.patience_us;
    if (!lookout.manned || wanted_us >= lookout.until_us) continue;
    lookout.until_us = wanted_us;
    lookout.alarm.notify_one();
  }
}

void Host::Engine::send_all(Slot& slot, std::span<Parcel> parcels, std::int64_t now_us) {
  std::size_t count = 0;
  const auto flush = [&] {
    const BatchSocket::Sent sent = socket_->send(parcels.first(count));
    const Lock lock(mutex_);
    count_sent(static_cast<std::int64_t>(std::exchange(count, 0)), sent);
  };
  while (const Datagram* datagram = slot.room->next_datagram()) {
    const Gate::Session session = slot.passes[datagram->to].session;
    if (session == 0) continue;
    if (gate_.seal(session, {datagram->data, datagram->size}, now_us, parcels[count])) ++count;
    if (count == parcels.size()) flush();
  }
  if (count > 0) flush();
}

// While its token lasts, a client that was dropped could open another session anyway.
void Host::Engine::close_spent_sessions(Slot& slot) {
  const std::int64_t unix_s = std::time(nullptr);
  for (MachineId seat = 0; seat < std::ssize(slot.passes); ++seat) {
    Pass& pass = slot.passes[seat];
    if (pass.session == 0 || unix_s < pass.expires_unix_s || !slot.room->is_vacant(seat)) continue;
    const Lock lock(gate_mutex_);
    // Another token may have just come.
    if (unix_s >= pass.expires_unix_s) gate_.close(pass.session.exchange(0));
  }
}

void Host::Engine::schedule(Agenda::node_type entry, std::int64_t due_us) {
  entry.value().first = entry.value().second->due_us = due_us;
  agenda_.insert(std::move(entry));
  alert_lookouts();
}

void Host::Engine::remove(Slot& slot, Ending ending, Lock& lock) {
  lock.unlock();
  const auto index = static_cast<std::size_t>(ending);
  const bool bad = ending == Ending::failed || ending == Ending::overloaded;
  tell({bad ? Notice::Level::error : Notice::Level::info,
        "room_" + std::string(ending_names[index]), slot.room->cause(), slot.room->info().id});
  // Outside the locks, as this runs the game's destructors.
  slot.room.reset();

  const Lock gate_lock(gate_mutex_);
  lock.lock();
  for (const Pass& pass : slot.passes) gate_.close(pass.session);
  ++stats_.rooms_ended[index];
  seats_ -= slot.info.seats;
  slots_.erase(RoomId{slot.info.id});
}

}  // namespace retcon::rooms
