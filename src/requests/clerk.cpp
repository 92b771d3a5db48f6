#include "requests/clerk.hpp"

#include <new>

#include "predict/delegation.hpp"

namespace retcon::core {
namespace {

// Beside the decisions, a packet still has room for the largest block.
constexpr int decision_room_bits = 112 * 8;
constexpr int referral_room_bits = 300 * 8;
constexpr int longest_retry_ms = 10000;

}  // namespace

Clerk::Clerk(const Schema& schema, const Seats& seats, Limits limits, Docket& docket,
             Outbox& outbox, Memory& memory)
    : Counter(schema, docket, outbox), seats_(seats), patience_ticks_(limits.patience_ticks) {
  if (schema.requests().empty()) return;
  const std::size_t count = limits.machines + 1;
  auto* windows = static_cast<Window*>(memory.take_bytes(sizeof(Window) * count));
  if (memory.failed()) return;
  windows_ = {windows, count};
  for (Window& window : windows_)
    new (&window)
        Window{{schema, seats.players(), true, memory}, {schema, schema.delegates(), memory}, {}};
}

void Clerk::restart(Machine client) {
  if (!serves(client)) return;
  window_of(client).asked.clear();
  window_of(client).referred.clear();
  window_of(client).progress = {};
}

void Clerk::read(BitReader& reader, Machine client, bool is_newest, Tick tick) {
  if (!serves(client)) return;
  window_of(client).asked.read(reader, is_newest, tick);
  if (!schema_.delegates()) return;
  window_of(client).referred.read(
      reader, -never, [&](std::int64_t referral, const Petition& petition, const Decision& word) {
        Progress& progress = window_of(seats_.at(petition.player)).progress;
        if (progress.owner == client && progress.referral == referral) progress.word = word;
      });
}

void Clerk::write(BitWriter& writer, Machine client, bool has_room_for_referrals) {
  if (!serves(client)) return;
  window_of(client).asked.write(writer, decision_room_bits);
  if (schema_.delegates())
    window_of(client).referred.write(writer, has_room_for_referrals ? referral_room_bits : 0);
}

void Clerk::board(int player, Tick tick, InputWord* /*input*/) {
  if (const Petition* petition = outbox_.stamp(player, tick))
    window_of(RETCON_SERVER).asked.add(*petition, tick);
}

void Clerk::open(const World& world, const retcon_step& step, bool /*is_replay*/) {
  for (Machine machine = RETCON_SERVER; serves(machine); ++machine)
    take_cases(machine, world, step);
}

void Clerk::take_cases(Machine machine, const World& world, const retcon_step& step) {
  Window& window = window_of(machine);
  IdSet served;
  for (std::int64_t serial = window.asked.first_open(); serial < window.asked.end(); ++serial) {
    const std::span players = seats_.players_at(machine);
    const Petition& petition = window.asked.at(serial).petition;
    const auto track =
        static_cast<int>(std::ranges::find(players, petition.player) - players.begin());
    const bool is_begun = window.progress.serial == serial;
    // One for another machine's player is answered as if it had never come.
    if (track == std::ssize(players) || (!is_begun && world.tick > petition.deadline(schema_))) {
      decide(machine, serial, Decision::expired(world.tick));
      continue;
    }
    if (petition.tick > world.tick || served.has(track) || !step.present[petition.player]) return;
    // No state may show a result whose decision the packet has no room for.
    if (machine != RETCON_SERVER && !is_begun && !window.asked.fits(serial, decision_room_bits))
      return;
    served.add(track);
    const Turn turn = consider(window.progress, serial, petition, world);
    if (turn.end) {
      decide(machine, serial, *turn.end);
    } else if (turn.is_for_step) {
      docket_.add(petition, serial);
    } else {
      return;
    }
  }
}

Clerk::Turn Clerk::consider(Progress& progress, std::int64_t serial, const Petition& petition,
                            const World& world) {
  if (progress.serial != serial) {
    progress = {serial};
    if (const std::optional refusal = docket_.check_rate(world, petition)) {
      ++limited_;
      return {refusal};
    }
  }
  if (const std::optional refusal = Docket::check(world, petition)) return {refusal};

  const std::int32_t index = world.find(type_of(petition.target), petition.target);
  const retcon_slot slot =
      index >= 0 ? world.table(type_of(petition.target)).slots[index] : retcon_slot{};
  const Machine authority = slot.delegated ? seats_.at(slot.controller) : RETCON_SERVER;
  const bool is_declined = progress.word.outcome == RETCON_OUTCOME_TIMED_OUT;
  if (progress.owner == authority && progress.tenure == tenure_of(slot) && !is_declined)
    return await_word(progress.word, petition, world.tick);

  progress = {serial};
  if (world.tick > petition.deadline(schema_)) return {Decision::expired(world.tick)};
  if (authority == RETCON_SERVER) return {.is_for_step = true};
  Asker& referred = window_of(authority).referred;
  Petition referral = petition;
  referral.tenure = tenure_of(slot);
  if (!referred.full()) progress = {serial, authority, referred.add(referral), referral.tenure};
  return {};
}

// A client that is merely silent may have applied it. By the end of this patience it has been
// dropped, and its changes with it.
Clerk::Turn Clerk::await_word(const Decision& word, const Petition& petition, Tick tick) const {
  // It cannot speak for Retcon, nor shut another player out for long.
  if (word.outcome == RETCON_OUTCOME_REJECTED) {
    return {
        Decision::rejected(word.reason >= 0 ? word.reason : RETCON_REASON_UNANSWERED, tick,
                           std::min(word.wait_ticks, schema_.ticks_covering(longest_retry_ms)))};
  }
  if (word.accepts() && word.tick <= tick) return {.is_for_step = true};
  if (tick > petition.deadline(schema_) + patience_ticks_) return {Decision::expired(tick)};
  return {};
}

void Clerk::close(const World& world) {
  docket_.close(world,
                [&](const Petition& petition, std::int64_t serial, const Decision& decision) {
                  decide(seats_.at(petition.player), serial, decision);
                });
}

void Clerk::decide(Machine machine, std::int64_t serial, const Decision& decision) {
  Decider& asked = window_of(machine).asked;
  asked.decide(serial, decision);
  if (machine == RETCON_SERVER) outbox_.end(asked.at(serial).petition.number, decision);
}

}  // namespace retcon::core
