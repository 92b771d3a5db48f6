#include "view/sampler.hpp"

#include "view/blend.hpp"

namespace retcon::core {

Sampler::Sampler(const retcon_game& game, const Schema& schema, const Sheets& sheets,
                 Memory& memory)
    : schema_(schema),
      sheets_(sheets),
      context_(game.context),
      constrain_(game.constrain),
      spare_fades_(game, schema, Fades::For::one_at_a_time, schema.seconds(1), memory),
      before_(memory.take<std::byte>(schema.largest_entity_bytes()).data()),
      after_(memory.take<std::byte>(schema.largest_entity_bytes()).data()) {
  for (std::byte*& entity : known_)
    entity = memory.take<std::byte>(schema.largest_entity_bytes()).data();
}

void Sampler::decode(std::uint32_t type, const std::uint32_t* row, std::byte* out) const {
  std::memset(out, 0, schema_.types()[type].size);
  for (const Sheet::Group& group : sheet(type).groups) {
    if (group.field != nullptr) group.field->codec.decode(row + group.first, out);
  }
}

const std::byte* Sampler::neighbour(std::uint32_t type, const Key& key, const Key& of,
                                    const std::byte* value, std::size_t place) const {
  if (key.row == nullptr || !std::equal(key.row, key.row + Sheet::control_lane, of.row))
    return nullptr;
  decode(type, key.row, known_[place]);
  return is_break(schema_.types()[type], known_[place], value) ? nullptr : known_[place];
}

Sampler::Sample Sampler::sample(std::uint32_t type, std::uint32_t slot, const Keys& keys, Fine time,
                                std::byte* out, Path path) const {
  const Key& last = keys.past[0];
  if (last.row == nullptr) return {};
  const Schema::Type& described = schema_.types()[type];
  const Fine ahead = time - fine_of(last.tick);
  Sample result{sheet(type).slot_of(last.row, slot)};
  result.stale = keys.next.tick < 0 && ahead > described.extrapolation_window;
  if (result.stale) result.frozen_for = ahead - described.extrapolation_window;
  decode(type, last.row, out);
  if (!described.blends()) return result;
  std::memcpy(known_[0], out, described.size);

  if (keys.next.tick >= 0) {
    const std::byte* next = neighbour(type, keys.next, last, out, 1);
    if (next == nullptr) return result;
    const Fine span = std::max<Fine>(1, fine_of(keys.next.tick) - fine_of(last.tick));
    interpolate(described, known_[0], next, static_cast<double>(ahead) / static_cast<double>(span),
                path == Path::straight ? 0 : schema_.seconds(span), out);
    result.source = RETCON_SOURCE_INTERPOLATED;
  } else if (ahead > 0) {
    carry_on(type, keys, std::min(ahead, described.extrapolation_window), out);
    result.source = RETCON_SOURCE_EXTRAPOLATED;
  }
  return result;
}

void Sampler::carry_on(std::uint32_t type, const Keys& keys, Fine ahead, std::byte* out) const {
  const Schema::Type& described = schema_.types()[type];
  if (described.rules.extrapolation_order == 0) return;
  std::array<KnownState, 3> known{{{known_[0], 0}}};
  std::size_t count = 1;
  for (; count <= static_cast<std::size_t>(described.rules.extrapolation_order); ++count) {
    const Key& key = keys.past[count];
    known[count] = {neighbour(type, key, keys.past[0], out, count),
                    schema_.seconds(fine_of(keys.past[0].tick - key.tick))};
    if (known[count].entity == nullptr) break;
  }
  extrapolate(described, std::span(known).first(count), schema_.seconds(ahead), out);
  if (described.rules.constrained) constrain_(context_, type, known_[0], out);
}

Sampler::Revised Sampler::revise(std::uint32_t type, std::uint32_t slot, const Keys& before,
                                 const Keys& after, const Glance& glance, const Fade& fade) const {
  const Schema::Type& described = schema_.types()[type];
  if (before == after || !described.blends()) return {};
  const Fine time = glance.time_of(described);
  const Sample thought = sample(type, slot, before, time, before_);
  const Sample proved = sample(type, slot, after, time, after_);
  const retcon_entity entity = thought.slot.entity;
  if (entity == 0 || proved.slot.entity != entity ||
      !fade.absorb(entity, before_, after_, glance.clock, thought.frozen_for))
    return {};
  // An offset would never fade from one that is stale already.
  if (proved.stale) fade.clear();
  return {true, proved.stale || fade.snap(),
          length(position_of(described, before_) - position_of(described, after_))};
}

Sampler::Sample Sampler::draw(std::uint32_t type, std::uint32_t slot, const Keys& keys,
                              const Glance& glance, const Fade& fade, std::byte* out) const {
  const Schema::Type& described = schema_.types()[type];
  Sample result = sample(type, slot, keys, glance.time_of(described), out);
  if (result.slot.entity == 0) return result;
  result.fading = fade.apply(result.slot.entity, out, glance.clock - result.frozen_for);
  return result;
}

}  // namespace retcon::core
