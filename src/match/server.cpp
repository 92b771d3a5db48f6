// A server's life: the start, clients who come and go, and the end.
#include "match/server.hpp"

#include <new>

namespace retcon::core {
namespace {

// An honest client sends a packet for each tick, and up to four more for messages.
constexpr Micros arrivals_per_tick = 16;
constexpr Micros arrival_burst = 256;

}  // namespace

Server::Guest::Guest(Server& server, Machine machine, Memory& memory)
    : arrivals(std::min(server.config_.tick_us / arrivals_per_tick, millisecond), arrival_burst),
      feed(server.captures_, server.baseline_depth(), server.selectivity(),
           server.schema_.rewinds() && server.schema_.has_aiming(), memory),
      budget(server.sheets_, server.config_.client_bytes_per_second, server.config_.has_budgets(),
             memory),
      post(server.config_, server.schema_, memory),
      inputs(server.input_store_, static_cast<int>(server.seats_.players_at(machine).size()),
             server.grace_ticks(), memory),
      claims(server.delegation_, memory),
      stand(server.umpire_, machine, &feed, &post.receipts, memory) {}

Server::Server(const retcon_game& game, const retcon_options& options, Memory& memory)
    : Served(game, options, memory),
      timeline_(game, entity_layout_, limits(), *this, ledger_, events_, memory),
      guesser_(game, layout_, config_.start_tick),
      step_inputs_(layout_, config_.players, config_.start_tick, memory),
      input_store_(layout_, config_.players, memory),
      delegation_(schema_, entity_layout_, seats_, memory),
      captures_(sheets_, seats_, {snapshot_depth(), baseline_depth()}, config_.clients(), memory),
      interest_(game, schema_, captures_, seats_, config_.machines, memory),
      triage_(schema_, captures_,
              static_cast<double>(config_.tick_rate) / config_.snapshot_every_ticks,
              config_.has_budgets(), memory),
      packer_(captures_, config_.clients(), interest_.hides(), memory),
      umpire_(game, schema_, seats_, captures_, sampler_, screen_.glide(), referee_,
              {config_.shots_per_second, grace_ticks(), config_.prediction_window_ticks,
               config_.snapshot_every_ticks},
              memory),
      own_stand_(umpire_, RETCON_SERVER, nullptr, nullptr, memory),
      herald_(schema_, captures_, interest_, seats_, config_.clients(), config_.max_effects,
              ledger_, memory),
      clerk_(schema_, seats_, {config_.machines, config_.timeout_us / config_.tick_us}, docket_,
             outbox_, memory),
      players_(memory.take<Seat>(config_.players)) {
  attach(clerk_);
  open_recorder(game, options, timeline_.history(), memory);
  auto* guests = static_cast<Guest*>(memory.take_bytes(sizeof(Guest) * config_.clients()));
  if (memory.failed()) return;
  guests_ = {guests, static_cast<std::size_t>(config_.clients())};
  for (Machine machine = RETCON_SERVER; machine < config_.clients(); ++machine) {
    Guest* guest = machine >= 0 ? new (guests + machine) Guest(*this, machine, memory) : nullptr;
    int track = 0;
    for (const int player : seats_.players_at(machine)) players_[player] = {guest, track++};
  }
  for (const Machine machine : std::span(options.awaited_machines, options.awaited_machine_count)) {
    board_.channel_to(machine)->optional = false;
  }
}

Feed::Selective Server::selectivity() const {
  if (interest_.hides()) return Feed::Selective::always;
  return config_.has_budgets() ? Feed::Selective::on_demand : Feed::Selective::not_at_all;
}

void Server::set_up() {
  set_up_world(timeline_.history().live());
  if (delegation_.in_use()) delegation_.remember(timeline_.view());
}

void Server::take_over(std::span<const std::byte> world, std::span<const bool> present,
                       IdSet members) {
  is_resumed_ = true;
  std::ranges::copy(world, timeline_.history().live().block);
  for (int player = 0; player < config_.players; ++player) {
    step_inputs_.present[player] = present[player];
    if (present[player]) players_[player].joined = 0;
  }
  for (Channel& channel : board_.channels()) channel.optional = !members.has(channel.machine);
}

void Server::inherit() {
  World& world = timeline_.history().live();
  world.skip_generations();
  if (game_.inherit != nullptr) {
    const InCallback guard(*this);
    game_.inherit(game_.context, &world, config_.start_tick);
  }
  fields_.settle(world, 0);
  if (delegation_.in_use()) delegation_.remember(world);
}

bool Server::supervise() {
  bool calm = true;
  for (Channel& channel : board_.channels()) {
    const Guest& guest = guests_[channel.machine];
    if (is_resumed_ && channel.missing() && now_us() > config_.handover_us())
      channel.optional = true;
    if (timed_out(channel)) see_off(channel, timeline_.head(), "has fallen silent");
    if (!channel.open() || guest.visit.kicked_us == never) continue;
    // It may yet be told why.
    if (guest.post.mail.delivered() || now_us() - guest.visit.kicked_us >= parting_us) {
      see_off(channel, timeline_.head(), "was kicked");
    }
    calm = false;
  }
  if (phase() == RETCON_PHASE_CONNECTING && count_down(true)) {
    if (is_resumed_) inherit();
    start();
    tick_clock_.start(now_us());
    local_.prime();
    capture();
  }
  if (timeline_.over()) supervise_ending();
  return calm;
}

// The closing snapshot has no successor to make up for a loss, so what a client lacks of it is sent
// again after each round trip.
void Server::supervise_ending() {
  packer_.apportion(fields_);
  finish();
  if (schema_.has_shots()) judge_shots(timeline_.head());
  bool all_done = true;
  for (Channel& channel : board_.channels()) {
    if (!channel.open() || channel.done) continue;
    all_done = false;
    Guest& guest = guests_[channel.machine];
    // The wait is limited, and on a lossy link one try for each round trip may be too few.
    guest.post.mail.set_eager(true);
    const Micros trip_us = channel.link.rtt_us() + 2 * channel.link.jitter_us();
    if (now_us() - over_us_ > 2 * config_.timeout_us) {
      see_off(channel, timeline_.head(), "is too slow to wait for");
    } else if (guest.visit.next_snapshot < 0) {
      offer_snapshot(channel);
    } else if (now_us() - guest.visit.snapshot_us > trip_us + config_.tick_us) {
      guest.visit.next_snapshot = std::min(guest.visit.next_snapshot, captures_.newest());
    }
  }
  if (all_done) declare_done();
}

// The inputs that a leaver has sent still take effect.
void Server::hear_farewell(Channel& channel, Farewell /*farewell*/) {
  const Tick head = timeline_.head();
  const Tick last =
      std::min(guests_[channel.machine].inputs.frontier(), head + config_.prediction_window_ticks);
  see_off(channel, std::max(head, last), "has left");
}

void Server::see_off(Channel& channel, Tick tick, const char* cause) {
  channel.drop(Farewell::dropped);
  Tick& leaves = guests_[channel.machine].visit.leaves;
  leaves = std::min(leaves, tick);
  const bool is_spectator = seats_.players_at(channel.machine).empty();
  // Otherwise the seat is free from the tick that its players leave.
  channel.vacant = is_spectator || phase() == RETCON_PHASE_CONNECTING;
  if (!is_spectator || channel.done || !guests_[channel.machine].visit.greeted) return;
  events_.raise(
      {.kind = RETCON_EVENT_SPECTATOR_LEFT, .tick = timeline_.head(), .machine = channel.machine},
      Message("spectator %d %s", channel.machine, cause));
}

void Server::restart(Channel& channel) {
  Guest& guest = guests_[channel.machine];
  if (packer_.is_busy_with(guest.feed)) packer_.give_up();
  guest.visit = {};
  guest.feed.clear();
  guest.budget.clear();
  guest.claims.clear();
  guest.post.mail.clear();
  guest.post.receipts.clear();
  guest.post.effects.clear();
  clerk_.restart(channel.machine);
  guest.inputs.clear();
  guest.stand.clear();
  guest.post.sends_receipts = true;
}

retcon_status Server::check_guest(Machine machine, retcon_error* error) const {
  const Channel* channel = board_.channel_to(machine);
  if (channel != nullptr && channel->open()) return RETCON_OK;
  return fail(error, RETCON_INVALID_ARGUMENT,
              Message("%s is not a connected client", name_of(machine).c_str()));
}

retcon_status Server::kick(Machine machine, retcon_error* error) {
  const retcon_status status = check_guest(machine, error);
  if (status != RETCON_OK) return status;
  Guest::Visit& visit = guests_[machine].visit;
  visit.leaves = timeline_.head();
  visit.kicked_us = std::min(visit.kicked_us, now_us());
  supervise_soon();
  return RETCON_OK;
}

retcon_status Server::set_budget(Machine machine, int bytes_per_second, retcon_error* error) {
  if (!config_.has_budgets()) {
    return fail(error, RETCON_OUT_OF_ORDER,
                Message("budgets need memory: create the server with client_bytes_per_second or "
                        "congestion_control"));
  }
  if (const Message fault = check_budget(bytes_per_second); !fault.empty()) {
    return fail(error, RETCON_INVALID_ARGUMENT, fault);
  }
  const retcon_status status = check_guest(machine, error);
  if (status == RETCON_OK && !timeline_.over()) guests_[machine].budget.set_rate(bytes_per_second);
  return status;
}

void* Server::edit(std::uint32_t type, retcon_entity entity) {
  const World& live = timeline_.view();
  const std::int32_t index = live.find(type, entity);
  if (index < 0) return nullptr;
  const retcon_slot& slot = live.table(type).slots[index];
  const bool is_ours = slot.delegated && seats_.at(slot.controller) == RETCON_SERVER;
  is_edited_ = is_edited_ || is_ours;
  return is_ours ? live.table(type).at(index) : nullptr;
}

retcon_stats Server::stats() const {
  retcon_stats stats = Match::stats();
  timeline_.add_to(stats, false);
  // Only between steps is the live state that of a tick.
  if (hashed_tick_ != timeline_.final() && timeline_.final() == timeline_.head()) {
    hashed_tick_ = timeline_.final();
    hash_ = timeline_.view().public_hash();
  }
  stats.confirmed_hash = hash_;
  stats.late_inputs = late_inputs_;
  stats.rejected_inputs = rejected_inputs_;
  stats.limited_packets = limited_packets_;
  stats.refused_shots = umpire_.refused_shots();
  stats.lost_receipts += umpire_.unsent_receipts();
  stats.withheld_effects = herald_.withheld();
  stats.limited_requests = clerk_.limited();
  stats.sent_blocks = packer_.sent_blocks();
  stats.encoded_blocks = packer_.encoded_blocks();
  return stats;
}

retcon_player_stats Server::player_stats(int player) const {
  const Seat& seat = players_[player];
  retcon_player_stats stats = Match::player_stats(player);
  stats.present = step_inputs_.present[player];
  if (seat.guest != nullptr)
    stats.input_tick = config_.start_tick + seat.guest->inputs.frontier(seat.track);
  stats.late_inputs = seat.late_inputs;
  return stats;
}

}  // namespace retcon::core
