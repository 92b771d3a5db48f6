#include "rewind/hindsight.hpp"

#include "view/blend.hpp"

namespace retcon::core {
namespace {

// A client that was sent an entity this many times cannot honestly say that it had yet to see it.
constexpr int sendings_to_be_sure = 6;

}  // namespace

Hindsight::Hindsight(const Schema& schema, const Captures& captures, const Sampler& sampler,
                     int every_ticks, Memory& memory)
    : schema_(schema),
      captures_(captures),
      sampler_(sampler),
      extent_{-1, 0, every_ticks},
      eras_(schema, captures, every_ticks, memory),
      scratch_(memory.take<std::byte>(schema.largest_entity_bytes()).data()),
      other_scratch_(memory.take<std::byte>(schema.largest_entity_bytes()).data()) {}

const BoxTree* Hindsight::index(const Vantage& vantage, const Table& present, std::uint32_t type) {
  const Fine time = vantage.time_of(schema_.types()[type]);
  if (extent_.newest < 0 || time < 0) return nullptr;
  if (time <= fine_of(extent_.last_tick)) return &eras_.tree(type, time);
  // The step may yet move things out of their boxes, so only a player's claim is worth that risk.
  return vantage.is_claimed ? &eras_.recent_tree(type, present, vantage.now) : nullptr;
}

bool Hindsight::recall_truth(const Vantage& vantage, const Table& present, std::uint32_t type,
                             std::uint32_t slot, std::byte* out) const {
  const Schema::Type& described = schema_.types()[type];
  const Fine time = vantage.time_of(described);
  const Fine newest = fine_of(extent_.last_tick);
  const Keys keys =
      find_keys(captures_, captures_.frames(), extent_, sampler_.sheet(type), slot, time);
  const Sampler::Sample sample =
      sampler_.sample(type, slot, keys, std::min(time, newest), out, Sampler::Path::straight);
  if (!is_same_life(described, sample.slot.entity, out, present, slot)) {
    // It has begun since the newest snapshot, so no client has drawn it.
    const bool is_new = time > newest && vantage.sight == nullptr;
    if (is_new) std::memcpy(out, present.at(slot), present.size);
    return is_new;
  }
  if (time > newest && !is_break(described, out, present.at(slot))) {
    std::memcpy(other_scratch_, out, present.size);
    interpolate(described, other_scratch_, present.at(slot),
                static_cast<double>(time - newest) / static_cast<double>(vantage.now - newest), 0,
                out);
  }
  return true;
}

bool Hindsight::recall(const Vantage& vantage, const Feed* feed, const Table& present,
                       std::uint32_t type, std::uint32_t slot, std::byte* out,
                       Remarks& remarks) const {
  const Schema::Type& described = schema_.types()[type];
  if (!recall_truth(vantage, present, type, slot, out)) return false;
  if (vantage.sight == nullptr || feed == nullptr || vantage.caps(described)) return true;

  const Fine time = vantage.time_of(described);
  Keys keys;
  const Sampler::Sample claimed = sampler_.redraw(*feed, captures_.frames(), extent_,
                                                  *vantage.sight, type, slot, scratch_, keys);
  const bool was_drawn = is_same_life(described, claimed.slot.entity, scratch_, present, slot);
  if (!was_drawn && may_have_missed(*feed, type, slot, time)) return false;
  if (!was_drawn || !is_credible(type, scratch_, out, time - fine_of(keys.past[0].tick))) {
    remarks.notes |= RETCON_NOTE_REPLACED;
    if (was_drawn) remarks.disbelieved = position_of(described, scratch_);
    return true;
  }
  std::memcpy(out, scratch_, present.size);
  remarks.notes |= claimed.notes();
  return true;
}

// Otherwise a client could make a shield vanish by denying its snapshots. And one that is hidden
// from a client can still be hit by its blind fire.
bool Hindsight::may_have_missed(const Feed& feed, std::uint32_t type, std::uint32_t slot,
                                Fine time) const {
  const Schema::Type& described = schema_.types()[type];
  const Sheet& sheet = sampler_.sheet(type);
  const std::uint32_t block = sheet.block_of(slot);
  const std::int64_t start = std::min(time / fine_of(extent_.every_ticks), extent_.newest);
  const std::int64_t oldest =
      std::max<std::int64_t>(0, extent_.newest - captures_.frames().depth() + 1);
  const auto recall_row = [&](std::int64_t snapshot, std::byte* value) {
    const Keys keys{{Key{captures_.frames().row(snapshot, sheet, slot), 0}}};
    return sampler_.sample(type, slot, keys, 0, value).slot.entity;
  };
  const retcon_entity entity = recall_row(start, scratch_);
  int sendings = 0;
  for (std::int64_t snapshot = start; sendings < sendings_to_be_sure; --snapshot) {
    if (snapshot < feed.first()) return true;
    // It is older than all that is kept, and a budget may have had no need to send it again.
    if (snapshot < oldest) return false;
    const Cover cover = feed.cover(snapshot, block);
    if ((cover.shown & sheet.bit_of(slot)) == 0) return snapshot < start;
    if (recall_row(snapshot, other_scratch_) != entity ||
        differs_in(described, RETCON_FIELD_LIFE, scratch_, other_scratch_))
      return true;
    sendings +=
        (cover.known & sheet.bit_of(slot)) != 0 && feed.carrier(snapshot, block) >= 0 ? 1 : 0;
  }
  return false;
}

bool Hindsight::was_shown(const Feed& feed, std::uint32_t type, std::uint32_t slot,
                          Fine time) const {
  const Sheet& sheet = sampler_.sheet(type);
  const std::int64_t snapshot = std::min(time / fine_of(extent_.every_ticks), extent_.newest);
  return !feed.selective() ||
         (feed.cover(snapshot, sheet.block_of(slot)).shown & sheet.bit_of(slot)) != 0;
}

bool Hindsight::is_credible(std::uint32_t type, const std::byte* claimed, const std::byte* truth,
                            Fine key_age) const {
  const Schema::Type& described = schema_.types()[type];
  double moved = length(position_of(described, claimed) - position_of(described, truth));
  if (described.rules.shaped && described.orientation != nullptr) {
    // The furthest that a turn can take any point of its shapes.
    const Quat turn =
        pose_of(described, claimed).rotation * inverse(pose_of(described, truth).rotation);
    moved += 2 * described.rules.hit_radius * length({turn.x, turn.y, turn.z});
  }
  if (!(moved <= described.rules.claim_tolerance)) return false;
  // A stance has no distance, so an old one is believed only for as long as a loss might explain
  // it.
  if (key_age <= std::max(described.extrapolation_window, fine_of(3 * Tick{extent_.every_ticks})))
    return true;
  return std::ranges::all_of(described.fields, [&](const Schema::Field& field) {
    return !field.is(RETCON_FIELD_REWINDABLE) ||
           field.is(RETCON_FIELD_POSITION | RETCON_FIELD_ORIENTATION) ||
           field.codec.distance(claimed, truth) == 0;
  });
}

}  // namespace retcon::core
