#include "requests/petitioner.hpp"

#include "predict/delegation.hpp"

namespace retcon::core {
namespace {

// For the largest.
constexpr int least_petition_bits = 100 * 8;
// For a whole window of them, as no change to an entity may arrive before the word on it.
constexpr int word_room_bits = 256 * 8;

}  // namespace

Petitioner::Petitioner(const Schema& schema, int players, bool has_players, const Replica& replica,
                       const Selection& selection, const Prediction& prediction, Ledger& ledger,
                       Docket& docket, Outbox& outbox, Memory& memory)
    : Counter(schema, docket, outbox),
      replica_(replica),
      selection_(selection),
      prediction_(prediction),
      ledger_(ledger),
      in_use_(has_players && !schema.requests().empty()),
      asked_(schema, in_use_, memory),
      referred_(schema, players, in_use_ && schema.delegates(), memory) {}

void Petitioner::read(BitReader& reader, bool is_newest, Tick tick) {
  if (!in_use_) return;
  asked_.read(reader, tick,
              [&](std::int64_t /*serial*/, const Petition& petition, const Decision& decision) {
                outbox_.end(petition.number, decision);
                ledger_.hear_answer(petition.number, decision.accepts() ? decision.tick : 0);
              });
  if (schema_.delegates()) referred_.read(reader, is_newest, tick);
}

void Petitioner::write(BitWriter& writer, int room_bits, std::optional<Tick> claimed) {
  if (!in_use_) return;
  asked_.write(writer, std::max(room_bits, least_petition_bits));
  // A word takes effect with the changes that it comes with, so the server has both or neither.
  if (schema_.delegates())
    referred_.write(writer, claimed ? word_room_bits : 0, claimed.value_or(0) - 1);
}

void Petitioner::board(int player, Tick tick, InputWord* /*input*/) {
  if (const Petition* petition = outbox_.stamp(player, tick)) asked_.add(*petition);
}

void Petitioner::open(const World& world, const retcon_step& step, bool is_replay) {
  ledger_.expect({});
  outbox_.for_each_kept([&](const Outbox::Record& record) {
    if (!step.present[record.petition.player] || !is_foreseen(record, world)) return;
    docket_.add(record.petition, own_tag);
    if (record.stage == Outbox::Stage::sent) ledger_.expect(record.petition.number);
  });
  // What this client decides is never replayed.
  if (!is_replay) take_referrals(world);
}

bool Petitioner::is_foreseen(const Outbox::Record& record, const World& world) const {
  const Petition& petition = record.petition;
  const Tick tick = world.tick;
  // One without an answer is in no state of the server's, so it follows the newest.
  const bool is_due = record.stage == Outbox::Stage::sent
                          ? tick == std::max(petition.tick, prediction_.complete()) &&
                                tick <= petition.deadline(schema_) &&
                                !is_cooling_down(petition, tick)
                          : record.decision.accepts() && tick == record.decision.tick;
  if (!is_due || schema_.requests()[petition.type].is(RETCON_REQUEST_UNPREDICTED)) return false;
  if (petition.target == 0) return true;
  const std::int32_t slot = world.find(type_of(petition.target), petition.target);
  return slot >= 0 && !world.table(type_of(petition.target)).slots[slot].delegated;
}

bool Petitioner::is_cooling_down(const Petition& petition, Tick tick) const {
  Tick ready = outbox_.ready(petition.player, petition.type);
  bool is_earlier = true;
  outbox_.for_each_kept([&](const Outbox::Record& other) {
    is_earlier = is_earlier && other.petition.number != petition.number;
    if (!is_earlier || other.stage != Outbox::Stage::sent ||
        other.petition.player != petition.player || other.petition.type != petition.type)
      return;
    if (other.decision.accepts()) ready = std::max(ready, other.decision.ready());
  });
  return tick < ready;
}

void Petitioner::take_referrals(const World& world) {
  for (std::int64_t serial = referred_.first_open(); serial < referred_.end(); ++serial) {
    const auto& [petition, decision, heard] = referred_.at(serial);
    const std::uint32_t type = type_of(petition.target);
    const std::int32_t slot = world.find(type, petition.target);
    const bool is_ours = slot >= 0 && replica_.is_delegated_here(type, slot) &&
                         tenure_of(replica_.world().table(type).slots[slot]) == petition.tenure &&
                         tenure_of(world.table(type).slots[slot]) == petition.tenure;
    const Outbox::Record* own = outbox_.find(petition.number);
    if (is_ours && own != nullptr && own->petition.id() == petition.id() && own->has_moved_target) {
      // It was predicted just before the delegation, and the entity went on from there.
      referred_.decide(serial, {RETCON_OUTCOME_ACCEPTED, 0, world.tick});
    } else if (is_ours && world.tick <= petition.deadline(schema_)) {
      docket_.add(petition, serial);
    } else if (is_ours || replica_.newest() > heard) {
      referred_.decide(serial, Decision::expired(world.tick));
    } else {
      // The news of the delegation may be on its way.
      return;
    }
  }
}

void Petitioner::close(const World& world) {
  docket_.close(world, [&](const Petition& petition, std::int64_t tag, const Decision& decision) {
    if (tag != own_tag) return referred_.decide(tag, decision);
    Outbox::Record* record = outbox_.find(petition.number);
    if (record == nullptr || record->stage != Outbox::Stage::sent) return;
    record->decision = decision;
    const std::int32_t slot = replica_.world().find(type_of(petition.target), petition.target);
    record->has_moved_target =
        decision.accepts() && slot >= 0 &&
        replica_.is_ours(replica_.world().table(type_of(petition.target)).slots[slot]) &&
        selection_.steps(replica_.world(), petition.target);
  });
}

}  // namespace retcon::core
