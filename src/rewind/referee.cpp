#include "rewind/referee.hpp"

#include <cmath>
#include <limits>

#include "base/sized_struct.hpp"
#include "geometry/shapes.hpp"
#include "view/blend.hpp"

namespace retcon::core {
namespace {

// Far more than rounding, so that a quick test never turns away what the exact one would take.
constexpr double roomy = 1 + 1e-6;

// Of one type in one sweep. The rest get their true poses, so that a huge one costs little. What is
// near a ray is the game's own doing.
constexpr int most_rebuilds = 128;

retcon_shape placed(retcon_shape shape, const Pose& pose) {
  shape.centre = pose.position + rotated(shape.centre, pose.rotation);
  shape.rotation = pose.rotation * normalised(shape.rotation);
  return shape;
}

double furthest_from_origin(const retcon_shape& shape) {
  const bool is_box = shape.kind == RETCON_SHAPE_BOX;
  const Vec3 half = is_box ? shape.half_size
                           : Vec3{0, shape.kind == RETCON_SHAPE_CAPSULE ? shape.half_size.y : 0, 0};
  const Vec3 centre = rotated(shape.centre, inverse(normalised(shape.rotation)));
  return length(Vec3{std::abs(centre.x), std::abs(centre.y), std::abs(centre.z)} + half) +
         (is_box ? 0 : shape.radius);
}

bool is_along_path(const retcon_contact& contact) {
  return contact.share >= 0 && contact.share <= 1;
}

double distance_from_path(Vec3 point, const retcon_query& query) {
  const Vec3 ahead = point - query.shape.centre;
  const double squared_length = dot(query.path, query.path);
  const double share =
      squared_length > 0 ? std::clamp(dot(ahead, query.path) / squared_length, 0.0, 1.0) : 0;
  return length(ahead - query.path * share);
}

}  // namespace

bool is_valid(const retcon_query& query, bool needs_path) {
  return query.skip < 2 * RETCON_SKIP_TARGETS && is_valid(query.shape) && is_valid(query.path) &&
         (!needs_path || length(query.path) > 0);
}

Referee::Referee(const retcon_game& game, const Schema& schema, retcon_tick start_tick,
                 std::size_t most_receipts, EventQueue& events, Memory& memory)
    : schema_(schema),
      events_(events),
      context_(game.context),
      shapes_of_(game.shapes),
      collider_(game.collider),
      start_tick_(start_tick),
      receipts_(schema.has_shots() ? most_receipts : 0, memory),
      recalled_(memory.take<std::byte>(schema.largest_entity_bytes()).data()),
      rewound_(memory.take<std::byte>(schema.largest_entity_bytes()).data()),
      shapes_(memory.take<retcon_shape>(schema.has_shots() ? RETCON_MAX_SHAPES : 0)) {}

retcon_receipt Referee::blank(int player, std::uint64_t tag, Ruling ruling) const {
  return {.struct_size = sizeof(retcon_receipt),
          .verdict =
              ruling.refusal != RETCON_REFUSAL_NONE ? RETCON_VERDICT_REFUSED : RETCON_VERDICT_MISS,
          .refusal = ruling.refusal,
          .retry_ms = ruling.retry_ms,
          .player = player,
          .tick = start_tick_ + tick_,
          .tag = tag,
          .tested = {{}, no_rotation},
          .present = {{}, no_rotation}};
}

retcon_receipt Referee::open(const retcon_moment& moment, std::uint64_t tag, Vantage& vantage,
                             const Schema::Type* only) {
  vantage = {.player = moment.player, .now = fine_of(tick_)};
  const auto refuse = [&](retcon_refusal why) { return blank(moment.player, tag, {why}); };
  if (moment.kind == RETCON_MOMENT_SEEN && past_ != nullptr) {
    const Ruling ruling = past_->look(vantage, tick_);
    if (ruling.refusal != RETCON_REFUSAL_NONE) return blank(moment.player, tag, ruling);
  } else if (moment.kind == RETCON_MOMENT_PAST) {
    const auto [tick, fraction] = moment.time;
    if (!(fraction >= 0 && fraction < 1)) return refuse(RETCON_REFUSAL_BAD_QUERY);
    if (past_ == nullptr || !past_->has_history() || !schema_.rewinds())
      return refuse(RETCON_REFUSAL_NO_VIEW);
    if (tick < start_tick_) return refuse(RETCON_REFUSAL_TOO_OLD);
    vantage.is_past = true;
    vantage.glance.clock = fine_of(tick - start_tick_) + std::llround(fraction * fine_per_tick);
  } else if (moment.kind != RETCON_MOMENT_NOW && moment.kind != RETCON_MOMENT_SEEN) {
    return refuse(RETCON_REFUSAL_BAD_QUERY);
  }

  retcon_receipt receipt = blank(moment.player, tag);
  for (const Schema::Type& type : schema_.types()) {
    if (!vantage.rewinds(type) || !(only != nullptr ? &type == only : type.is_hittable())) continue;
    const Fine time = vantage.glance.time_of(type);
    if (time > vantage.now) return refuse(RETCON_REFUSAL_IN_FUTURE);
    if (time < vantage.now - type.compensation_window) return refuse(RETCON_REFUSAL_TOO_OLD);
    receipt.rewound_ms =
        std::max(receipt.rewound_ms, 1000 * schema_.seconds(vantage.now - vantage.time_of(type)));
  }
  return receipt;
}

void Referee::file(const World& world, const retcon_receipt& receipt) {
  if (stepping_ && tick_ >= first_filed_ && (past_ == nullptr || past_->file(world, receipt)))
    receipts_.add(receipt);
}

const std::byte* Referee::value_at(const World& world, const Vantage& vantage, std::uint32_t type,
                                   std::uint32_t slot, Remarks& remarks) {
  const Schema::Type& described = schema_.types()[type];
  const Table present = world.table(type);
  if (!vantage.rewinds(described) || vantage.drew_ahead(described, present.slots[slot]))
    return present.at(slot);
  if (!past_->recall(vantage, present, type, slot, recalled_, remarks)) return nullptr;
  if (vantage.caps(described)) remarks.notes |= RETCON_NOTE_CAPPED;
  std::memcpy(rewound_, present.at(slot), present.size);
  for (const Schema::Field& field : described.fields) {
    if (field.is(RETCON_FIELD_REWINDABLE)) field.copy(recalled_, rewound_);
  }
  return rewound_;
}

template <class Visit>
void Referee::for_each_candidate(const World& world, const Vantage& vantage,
                                 const retcon_query& query, Visit visit) {
  double share = 1;
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    const Schema::Type& described = schema_.types()[type];
    const std::uint32_t kind =
        described.rules.obstacle ? RETCON_SKIP_OBSTACLES : RETCON_SKIP_TARGETS;
    if (!described.is_hittable() || (query.skip & kind) != 0) continue;
    const Table table = world.table(type);
    Vantage believed = vantage;
    const auto consider = [&](std::uint32_t slot) {
      const retcon_slot& held = table.slots[slot];
      const bool is_own = vantage.player >= 0 && held.controller == vantage.player;
      if (held.entity == 0 || held.entity == query.ignored || is_own) return share;
      Candidate candidate{type, slot};
      candidate.value = value_at(world, believed, type, slot, candidate.remarks);
      if (believed.sight != vantage.sight) candidate.remarks.notes |= RETCON_NOTE_REPLACED;
      if (candidate.value == nullptr) return share;
      candidate.distance = distance_from_path(position_of(described, candidate.value), query);
      return share = visit(candidate);
    };
    const BoxTree* tree = vantage.rewinds(described) ? past_->index(vantage, table, type) : nullptr;
    const auto is_in_tree = [&](std::uint32_t slot) {
      return tree != nullptr && !vantage.drew_ahead(described, table.slots[slot]);
    };
    // A client's only player cannot hit its own.
    for (std::uint32_t slot = 0;
         (tree == nullptr || vantage.client_players.size() > 1) && slot < *table.used; ++slot) {
      if (!is_in_tree(slot)) consider(slot);
    }
    if (tree == nullptr) continue;
    const bool is_ray = reach_of(query.shape) == 0;
    int rebuilds = 0;
    tree->sweep(query.shape.centre, query.path, half_extent_of(query.shape),
                [&](std::uint32_t slot) {
                  if (!is_ray && ++rebuilds > most_rebuilds) believed.sight = nullptr;
                  return is_in_tree(slot) ? consider(slot) : share;
                });
  }
}

// What sticks out is missed by any path that does not also come within the radius.
void Referee::check_reach(const Candidate& candidate, const retcon_shape& shape) {
  const Schema::Type& type = schema_.types()[candidate.type];
  const double limit = type.rules.hit_radius * roomy;
  if (overreaching_.has(static_cast<int>(candidate.type)) ||
      length(shape.centre) + reach_of(shape) <= limit)
    return;
  const double reach = furthest_from_origin(shape);
  if (reach <= limit) return;
  overreaching_.add(static_cast<int>(candidate.type));
  events_.raise({.kind = RETCON_EVENT_OUT_OF_RANGE,
                 .tick = tick_,
                 .entity_type = type.name,
                 .field = "hit_radius",
                 .amount = reach},
                Message("part %u of a %s reaches %g from its position, past its hit_radius of %g",
                        shape.part, type.name, reach, type.rules.hit_radius));
}

bool Referee::touches(const Candidate& candidate, const retcon_query& query,
                      retcon_contact& contact) {
  const Schema::Type& type = schema_.types()[candidate.type];
  if (!(candidate.distance <= (type.rules.hit_radius + reach_of(query.shape)) * roomy))
    return false;
  std::uint32_t count = 1;
  if (type.rules.shaped) {
    count = std::min<std::uint32_t>(
        shapes_of_(context_, candidate.type, candidate.value, shapes_.data()), RETCON_MAX_SHAPES);
  } else {
    shapes_[0] = {.kind = RETCON_SHAPE_SPHERE, .radius = type.rules.hit_radius};
  }

  const Pose pose = pose_of(type, candidate.value);
  bool found = false;
  for (const retcon_shape& part : shapes_.first(count)) {
    if (is_valid(part)) check_reach(candidate, part);
    const retcon_shape shape = placed(part, pose);
    retcon_contact touch{};
    const bool is_touched =
        is_valid(shape) &&
        (collider_.shape != nullptr
             ? collider_.shape(collider_.context, &query.shape, &query.path, &shape, &touch)
             : cast_shape(query.shape, query.path, shape, touch));
    if (!is_touched || !is_along_path(touch) || (found && touch.share >= contact.share)) continue;
    contact = touch;
    contact.part = shape.part;
    found = true;
  }
  return found;
}

bool Referee::evades(const Candidate& candidate) const {
  return is_set_in(schema_.types()[candidate.type], RETCON_FIELD_EVASION, candidate.value);
}

void Referee::name_subject(const World& world, const Vantage& vantage, const Candidate& candidate,
                           retcon_receipt& receipt) const {
  const Schema::Type& type = schema_.types()[candidate.type];
  const Table present = world.table(candidate.type);
  receipt.subject = present.slots[candidate.slot].entity;
  receipt.tested = pose_of(type, candidate.value);
  receipt.present = pose_of(type, present.at(candidate.slot));
  receipt.notes = candidate.remarks.notes;
  const bool is_rewound =
      vantage.rewinds(type) && !vantage.drew_ahead(type, present.slots[candidate.slot]);
  receipt.rewound_ms = is_rewound ? 1000 * schema_.seconds(vantage.now - vantage.time_of(type)) : 0;
}

void Referee::name_contact(const Candidate& candidate, const retcon_contact& contact,
                           retcon_receipt& receipt) const {
  const Schema::Type& type = schema_.types()[candidate.type];
  const bool is_shielded = is_set_in(type, RETCON_FIELD_SHIELD, candidate.value);
  receipt.verdict =
      type.rules.obstacle || is_shielded ? RETCON_VERDICT_BLOCKED : RETCON_VERDICT_HIT;
  receipt.notes |= is_shielded ? RETCON_NOTE_SHIELDED : 0;
  receipt.entity = receipt.subject;
  receipt.contact = contact;
}

void Referee::trace(const World& world, const Vantage& vantage, const retcon_query& query,
                    retcon_receipt& receipt) {
  retcon_contact contact{};
  if (collider_.map != nullptr && (query.skip & RETCON_SKIP_MAP) == 0 &&
      collider_.map(collider_.context, &query.shape, &query.path, &contact) &&
      is_along_path(contact)) {
    receipt.verdict = RETCON_VERDICT_BLOCKED;
    receipt.contact = contact;
  }
  const auto share = [&] {
    return receipt.verdict == RETCON_VERDICT_MISS ? 1 : receipt.contact.share;
  };
  double nearest = std::numeric_limits<double>::infinity();
  for_each_candidate(world, vantage, query, [&](Candidate& candidate) {
    const bool is_touched = touches(candidate, query, contact) && contact.share <= share();
    // A tie goes to the map, and then by id, so that the order of the search plays no part.
    const bool is_first =
        is_touched && (receipt.verdict == RETCON_VERDICT_MISS || contact.share < share() ||
                       world.table(candidate.type).slots[candidate.slot].entity < receipt.entity);
    if (is_first && !evades(candidate)) {
      name_subject(world, vantage, candidate, receipt);
      name_contact(candidate, contact, receipt);
      return share();
    }
    if (is_first) {
      candidate.remarks.notes |= RETCON_NOTE_EVADED;
      candidate.distance = -1;
    } else if (const std::optional<Vec3>& claimed = candidate.remarks.disbelieved) {
      // The shooter most wants to hear of what it was aiming at.
      candidate.distance = std::min(candidate.distance, distance_from_path(*claimed, query));
    }
    if (receipt.entity == 0 && candidate.distance < nearest &&
        !schema_.types()[candidate.type].rules.obstacle) {
      nearest = candidate.distance;
      name_subject(world, vantage, candidate, receipt);
    }
    return share();
  });
}

retcon_receipt Referee::cast(const World& world, const retcon_moment& moment,
                             const retcon_query& query) {
  if (!is_valid(query, true)) return blank(moment.player, query.tag, {RETCON_REFUSAL_BAD_QUERY});
  Vantage vantage;
  retcon_receipt receipt = open(moment, query.tag, vantage);
  if (receipt.verdict != RETCON_VERDICT_REFUSED) trace(world, vantage, query, receipt);
  return receipt;
}

std::uint32_t Referee::overlap(const World& world, const retcon_moment& moment, retcon_query query,
                               retcon_receipt* receipts, std::uint32_t capacity) {
  query.path = {};
  Vantage vantage;
  const retcon_receipt opened = is_valid(query, false)
                                    ? open(moment, query.tag, vantage)
                                    : blank(moment.player, query.tag, {RETCON_REFUSAL_BAD_QUERY});
  std::uint32_t count = 0;
  const auto give = [&](const retcon_receipt& receipt) {
    if (count++ < capacity) write_sized(receipt, receipts, count - 1);
  };
  if (opened.verdict == RETCON_VERDICT_REFUSED) {
    give(opened);
    return count;
  }
  for_each_candidate(world, vantage, query, [&](const Candidate& candidate) {
    if (retcon_contact contact{}; touches(candidate, query, contact) && !evades(candidate)) {
      retcon_receipt receipt = opened;
      name_subject(world, vantage, candidate, receipt);
      name_contact(candidate, contact, receipt);
      give(receipt);
    }
    return 1.0;
  });
  return count;
}

bool Referee::recall(const World& world, const retcon_moment& moment, std::uint32_t type,
                     retcon_entity entity, void* value, retcon_refusal& refusal) {
  Vantage vantage;
  refusal =
      open(moment, 0, vantage, type < schema_.types().size() ? &schema_.types()[type] : nullptr)
          .refusal;
  const std::int32_t slot = world.find(type, entity);
  if (refusal != RETCON_REFUSAL_NONE || slot < 0) return false;
  Remarks remarks;
  const std::byte* found = value_at(world, vantage, type, slot, remarks);
  if (found != nullptr) std::memmove(value, found, schema_.types()[type].size);
  return found != nullptr;
}

}  // namespace retcon::core
