#include "timeline/field_log.hpp"

#include <algorithm>
#include <cinttypes>

namespace retcon::core {

FieldLog::FieldLog(const Schema& schema, int tick_rate, EventQueue& events, Memory& memory)
    : schema_(schema),
      tick_rate_(tick_rate),
      events_(events),
      entries_(memory.take<Entry>(schema.numbers())) {
  if (memory.failed()) return;
  for (const Schema::Type& type : schema.types()) name_entries(type);
  name_entries(schema.input());
  for (const Schema::Type& type : schema.effects()) name_entries(type);
  for (const Schema::Type& type : schema.requests()) name_entries(type);
}

void FieldLog::name_entries(const Schema::Type& type) {
  entries_[type.number].stats = {.entity_type = type.name, .field = ""};
  for (const Schema::Field& field : type.fields) {
    entries_[field.number].stats = {.entity_type = type.name, .field = field.name};
  }
}

void FieldLog::settle(const World& world, Tick tick) {
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    for (const Schema::Field& field : schema_.types()[type].fields) {
      if (field.codec.settles()) settle(world, type, field, tick, {});
    }
  }
}

void FieldLog::settle(const World& world, std::uint32_t type, const Schema::Field& field, Tick tick,
                      FieldCodec::Rows rows) {
  const Table table = world.table(type);
  const FieldCodec::Structs structs{{table.slots, *table.used}, table.data, table.size};
  std::size_t first = 0;
  while (const std::optional fault = field.codec.settle_each(structs, first, rows)) {
    first = fault->slot + 1;
    note_fault(schema_.types()[type], field, table.slots[fault->slot].entity, fault->value, tick);
  }
}

void FieldLog::settle(const Schema::Type& type, retcon_entity entity, std::byte* data, Tick tick) {
  for (const Schema::Field& field : type.fields) settle(type, field, entity, data, tick);
}

void FieldLog::settle(const Schema::Type& type, const Schema::Field& field, retcon_entity entity,
                      std::byte* data, Tick tick) {
  if (!field.codec.settles()) return;
  if (const std::optional<double> fault = field.codec.settle(data))
    note_fault(type, field, entity, *fault, tick);
}

void FieldLog::note_fault(const Schema::Type& type, const Schema::Field& field,
                          retcon_entity entity, double value, Tick tick) {
  Entry& entry = entries_[field.number];
  ++entry.stats.out_of_range;
  if (tick - entry.reported < tick_rate_) return;
  entry.reported = tick;
  const Message unnumbered =
      &type == &schema_.input() ? Message("the input") : Message("%s", type.name);
  const Message owner = entity != 0 ? Message("%s %#" PRIx64, type.name, entity) : unnumbered;
  events_.raise(
      {.kind = RETCON_EVENT_OUT_OF_RANGE,
       .tick = tick,
       .entity = entity,
       .entity_type = type.name,
       .field = field.name,
       .amount = value},
      Message("field '%s' of %s is out of its range, with %g", field.name, owner.c_str(), value));
}

void FieldLog::note_correction(const Schema::Type& type, const Schema::Field* field,
                               retcon_entity entity, double size, Tick tick) {
  retcon_field_stats& stats = entries_[field != nullptr ? field->number : type.number].stats;
  const bool snaps = field == nullptr || size > field->snap_threshold;
  ++stats.corrections;
  stats.snaps += snaps ? 1 : 0;
  stats.total_error += size;
  stats.largest_error = std::max(stats.largest_error, size);
  if (events_left_ == 0) return;
  --events_left_;
  events_.raise(
      {.kind = snaps ? RETCON_EVENT_SNAPPED : RETCON_EVENT_CORRECTED,
       .tick = tick,
       .entity = entity,
       .entity_type = type.name,
       .field = stats.field,
       .amount = size},
      field != nullptr
          ? Message("field '%s' of %s %#" PRIx64 " was off by %g", field->name, type.name, entity,
                    size)
          : Message("the spawn or despawn of %s %#" PRIx64 " was mispredicted", type.name, entity));
}

}  // namespace retcon::core
