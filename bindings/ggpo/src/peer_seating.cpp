// Who takes part in a peer's session: adding them, connecting to them and dropping them.
#include <algorithm>
#include <bit>
#include <random>
#include <string_view>
#include <utility>

#include "invitation.hpp"
#include "peer_session.hpp"

namespace retcon::ggpo {
namespace {

constexpr std::int64_t call_interval_us = 100'000;

// The array need not end in a zero.
std::string_view host_of(const GGPOPlayer& player) {
  const auto& text = player.u.remote.ip_address;
  return {std::begin(text), std::ranges::find(text, '\0')};
}

}  // namespace

PeerSession::Seat* PeerSession::seat_of(GGPOPlayerHandle player) {
  return player >= 1 && player <= shape_.players ? &seats_[player - 1] : nullptr;
}

Contact* PeerSession::contact_of(GGPOPlayerHandle handle) {
  for (Contact& contact : contacts_) {
    if (std::ranges::count(contact.handles, handle) > 0) return &contact;
  }
  return nullptr;
}

Contact* PeerSession::contact_at(const retcon_address& address) {
  for (Contact& contact : contacts_) {
    if (is_same(contact.address, address)) return &contact;
  }
  return nullptr;
}

GGPOErrorCode PeerSession::add_player(const GGPOPlayer& player, GGPOPlayerHandle& handle) {
  if (player.type == GGPO_PLAYERTYPE_SPECTATOR) return add_spectator(player, handle);
  Seat* seat = seat_of(player.player_num);
  if (seat == nullptr) return GGPO_ERRORCODE_PLAYER_OUT_OF_RANGE;
  if (seat->is_taken()) return GGPO_ERRORCODE_INVALID_REQUEST;
  const bool is_last = std::ranges::count_if(seats_, &Seat::is_taken) + 1 == shape_.players;

  if (player.type == GGPO_PLAYERTYPE_LOCAL) {
    seat->is_local = true;
  } else {
    if (is_last && std::ranges::none_of(seats_, &Seat::is_local))
      return GGPO_ERRORCODE_INVALID_REQUEST;
    seat->contact = add_remote(player, player.player_num);
    if (seat->contact == nullptr) return GGPO_ERRORCODE_INVALID_REQUEST;
  }
  handle = player.player_num;
  if (is_last) {
    number_machines();
    create_match();
  }
  return GGPO_OK;
}

GGPOErrorCode PeerSession::add_spectator(const GGPOPlayer& spectator, GGPOPlayerHandle& handle) {
  if (spectators_ == GGPO_MAX_SPECTATORS) return GGPO_ERRORCODE_TOO_MANY_SPECTATORS;
  Contact* contact = is_running_ ? nullptr : add_remote(spectator, first_spectator + spectators_);
  if (contact == nullptr) return GGPO_ERRORCODE_INVALID_REQUEST;
  handle = first_spectator + spectators_++;
  if (feed_) connect(*contact);
  return GGPO_OK;
}

Contact* PeerSession::add_remote(const GGPOPlayer& player, GGPOPlayerHandle handle) {
  const auto address = network_->resolve(host_of(player), player.u.remote.port);
  if (!address) return nullptr;
  Contact* contact = contact_at(*address);
  if (contact == nullptr) {
    contact = &contacts_.emplace_back(*address);
    network_->admit(*address);
  } else if (handle >= first_spectator || is_spectator(*contact) || contact->is_gone()) {
    return nullptr;
  }
  contact->handles.push_back(handle);
  return contact;
}

// Numbering machines in the order of their first players gives the same seating on all of them.
void PeerSession::number_machines() {
  for (int player = 0; player < shape_.players; ++player) {
    retcon_machine& machine = seats_[player].is_local ? self_ : seats_[player].contact->machine;
    if (machine == RETCON_NO_MACHINE) machine = machines_++;
    seating_.machines[player] = machine;
  }
  lot_ = std::bit_cast<Claim::Lot>(std::random_device()());
}

void PeerSession::create_match() {
  std::unique_ptr<Feed> feed = Feed::create(shape_, seating_, self_, network_->driver());
  if (!feed) return game_.fail("the match could not be created");
  feed_ = std::move(feed);
  for (Contact& contact : contacts_) connect(contact);
}

void PeerSession::connect(Contact& contact) {
  if (is_spectator(contact)) contact.machine = machines_ + contact.handles[0] - first_spectator;
  feed_->connect(contact.machine, contact.address);
  if (contact.is_gone()) drop(contact);
}

Contact* PeerSession::awaited_rival() {
  if (shape_.players != 2) return nullptr;
  Contact* rival = seats_[seats_[0].is_local ? 1 : 0].contact;
  return rival != nullptr && rival->is_awaited() ? rival : nullptr;
}

void PeerSession::hear_claim() {
  Contact* rival = awaited_rival();
  if (rival == nullptr) return;
  const std::optional<Claim> claim = network_->take_claim(rival->address);
  if (!claim || claim->machine != self_ || claim->lot >= lot_) return;
  std::swap(self_, rival->machine);
  seating_.is_swapped = !seating_.is_swapped;
  create_match();
}

void PeerSession::call_out() {
  const std::int64_t now_us = retcon_driver_now_us();
  if (now_us < next_call_us_) return;
  next_call_us_ = now_us + call_interval_us;
  if (const Contact* rival = awaited_rival()) {
    network_->send(rival->address, Claim{self_, lot_}.write());
    return;
  }
  for (const Contact& contact : contacts_) {
    if (!is_spectator(contact) || !contact.is_awaited()) continue;
    network_->send(
        contact.address,
        Invitation{shape_.players, self_, contact.machine, seating_, patience_.timeout_ms}.write());
  }
}

bool PeerSession::watch_contacts() {
  const std::vector<retcon_machine> refused = feed_->exchange();
  bool has_dropped = false;
  for (Contact& contact : contacts_) {
    if (contact.is_gone()) continue;
    // The others may drop a machine that this one never met.
    const bool is_absent = !is_spectator(contact) && !feed_->player(contact.handles[0] - 1).present;
    if (contact.watch(feed_->link(contact.machine), patience_, game_) && !is_absent &&
        std::ranges::count(refused, contact.machine) == 0 && feed_->phase() <= RETCON_PHASE_RUNNING)
      continue;
    drop(contact);
    has_dropped = true;
  }
  if (feed_->phase() == RETCON_PHASE_DROPPED) play_alone();
  return drop_silent() || has_dropped;
}

// A machine that has gone deaf times out on the others one by one. It waits and drops them all at
// once, or the rest would drop the first on its word.
bool PeerSession::drop_silent() {
  const bool is_more_to_come = std::ranges::any_of(contacts_, [&](const Contact& contact) {
    return !is_spectator(contact) && contact.is_fading(patience_);
  });
  bool has_dropped = false;
  for (Contact& contact : contacts_) {
    if (is_more_to_come || contact.is_gone() || !contact.has_timed_out(patience_)) continue;
    drop(contact);
    has_dropped = true;
  }
  return has_dropped;
}

// The others go on without this machine. Its match is over, but a GGPO game expects more frames.
void PeerSession::play_alone() {
  int remote_flags = 0;
  for (int player = 0; player < shape_.players; ++player)
    remote_flags |= seats_[player].is_local ? 0 : 1 << player;
  feed_->exchange();  // for the spectators' farewells
  for (const Contact& contact : contacts_) network_->forget(contact.address);
  if (!feed_->play_alone(remote_flags)) game_.fail("the match could not be created");
}

void PeerSession::drop(Contact& contact) {
  // A match that has ended still owes the other players its reason.
  if (feed_ && (feed_->phase() <= RETCON_PHASE_RUNNING || is_spectator(contact)))
    retcon_match_kick(feed_->match(), contact.machine, nullptr);
  contact.disconnect(game_);
}

GGPOErrorCode PeerSession::disconnect_player(GGPOPlayerHandle player) {
  const Seat* seat = seat_of(player);
  if (Contact* contact = contact_of(player)) {
    if (contact->is_gone()) return GGPO_ERRORCODE_PLAYER_DISCONNECTED;
    drop(*contact);
  } else if (seat != nullptr && seat->is_local) {
    for (Contact& other : contacts_) {
      if (!is_spectator(other) && !other.is_gone()) drop(other);
    }
  } else {
    return GGPO_ERRORCODE_INVALID_PLAYER_HANDLE;
  }
  poll();
  return GGPO_OK;
}

}  // namespace retcon::ggpo
