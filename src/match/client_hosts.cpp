// How a client goes from one server to the next.
#include "match/client.hpp"

namespace retcon::core {

Client::Belongings::Belongings(const Client& client, Memory& memory)
    : world(memory.take<std::byte>(client.entity_layout_.desks_offset())),
      present(memory.take<bool>(client.config_.players)) {}

bool Client::part_from_host() {
  const bool is_over = bulletin_.over || replica_.newest() >= config_.end_tick;
  if (is_over || (phase() == RETCON_PHASE_CONNECTING && !is_resumed_)) return false;
  replica_.hold_version(false);
  attendance_.update();
  ledger_.close();
  outbox_.end_all(inputs_.final());
  return true;
}

Candidacy Client::candidacy() const {
  Candidacy candidacy{!local_.tracks().empty(), config_.start_tick + replica_.newest()};
  // A newcomer may know nothing yet of whole blocks.
  if (replica_.newest() - replica_.first() >= config_.tick_rate / 2)
    candidacy.merit = replica_.stalest() + 1;
  for (int player = 0; player < config_.players; ++player) {
    if (attendance_.present(player) && seats_.at(player) != RETCON_SERVER)
      candidacy.present.add(seats_.at(player));
  }
  return candidacy;
}

void Client::pack(Belongings& belongings) const {
  std::copy_n(replica_.world().block, belongings.world.size(), belongings.world.begin());
  for (int player = 0; player < config_.players; ++player)
    belongings.present[player] = attendance_.present(player);
  belongings.seats = local_.seats();
  belongings.automatic = automatic_;
  belongings.next_request = outbox_.next_number();
  belongings.prediction = screen_.predicts();
  belongings.smoothing = screen_.smooths();
  belongings.has_started = is_resumed_ || phase() == RETCON_PHASE_RUNNING;
}

void Client::unpack(const Belongings& belongings) {
  std::ranges::copy(belongings.world, timeline_.history().live().block);
  assume_live_state();
  has_old_entities_ = true;
  for (int player = 0; player < config_.players; ++player) {
    if (belongings.present[player]) attendance_.carry_over(player);
  }
  local_.set_seats(belongings.seats);
  automatic_ = belongings.automatic;
  outbox_.number_from(belongings.next_request);
  set_aids(belongings.prediction, belongings.smoothing);
  is_resumed_ = belongings.has_started;
}

}  // namespace retcon::core
