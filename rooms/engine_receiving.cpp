// From the socket, through the gate, to each room's inbox.
#include <chrono>
#include <ctime>

#include "basics.hpp"
#include "engine.hpp"

namespace retcon::rooms {

void Host::Engine::receive_until_stopped() {
  std::vector<Parcel> buffers(BatchSocket::batch);
  std::vector<Parcel> replies;
  replies.reserve(BatchSocket::batch);
  while (!stopping_) {
    const auto parcels = socket_->receive(std::span(buffers).first<BatchSocket::batch>());
    if (parcels.empty()) continue;
    const std::int64_t now_us = steady_us();
    const std::int64_t unix_s = std::time(nullptr);
    std::int64_t bytes = 0;
    replies.clear();
    for (const Parcel& parcel : parcels) {
      bytes += static_cast<std::int64_t>(parcel.size);
      const Lock lock(gate_mutex_);
      const Gate::Arrival arrival =
          gate_.receive(parcel.to, {parcel.bytes, parcel.size}, now_us, unix_s);
      if (admit(arrival, now_us, unix_s) && arrival.reply != nullptr)
        replies.push_back(*arrival.reply);
    }
    const BatchSocket::Sent sent = socket_->send(replies);
    {
      const Lock lock(mutex_);
      stats_.received_packets += std::ssize(parcels);
      stats_.received_bytes += bytes;
      ++stats_.receive_calls;
      count_sent(std::ssize(replies), sent);
    }
    // Otherwise a thread that keeps up would wake for each datagram, and never have a batch.
    if (parcels.size() < BatchSocket::batch) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

// Returns false if it is refused.
bool Host::Engine::admit(const Gate::Arrival& arrival, std::int64_t now_us, std::int64_t unix_s) {
  if (arrival.verdict == RETCON_GATE_HANDSHAKE) return true;
  const Lock lock(mutex_);
  const auto found = arrival.session != 0 ? slots_.find(arrival.room) : slots_.end();
  if (found == slots_.end() || arrival.machine < 0 ||
      arrival.machine >= found->second->info.seats) {
    if (arrival.session != 0) gate_.close(arrival.session);
    ++stats_.refused_packets;
    return false;
  }
  Slot& slot = *found->second;
  if (arrival.verdict == RETCON_GATE_OPENED) {
    slot.passes[arrival.machine].expires_unix_s = arrival.expires_unix_s;
    slot.passes[arrival.machine].session = arrival.session;
  }
  if (arrival.verdict != RETCON_GATE_DATAGRAM) return true;
  const bool expired = unix_s >= arrival.expires_unix_s;
  if (!slot.waiting.add({arrival.machine, expired, now_us, {arrival.data, arrival.size}})) {
    ++stats_.shed_packets;
  } else if (slot.wakes_for_mail) {
    // Not at once, so that a client cannot buy its room a turn with each datagram.
    bring_forward(slot, next_beat_us(now_us + 1));
  }
  return true;
}

void Host::Engine::bring_forward(Slot& slot, std::int64_t due_us) {
  if (due_us >= slot.due_us) return;
  if (slot.turn_began_us != 0) {
    slot.due_us = due_us;
  } else {
    schedule(agenda_.extract({slot.due_us, &slot}), due_us);
  }
}

}  // namespace retcon::rooms
