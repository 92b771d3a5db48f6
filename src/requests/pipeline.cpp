#include "requests/pipeline.hpp"

#include <utility>

namespace retcon::core {
namespace {

// With its flag. The list's own start takes no more.
constexpr int max_decision_bits = 3 + 38 + 60 + 37;

void write_petition(BitWriter& writer, const Schema& schema, const Petition& petition) {
  writer.write_gamma(petition.type);
  writer.write_gamma(petition.player);
  writer.number(petition.number);
  writer.number(petition.tick);
  writer.write_gamma(petition.tenure);
  write_entity(writer, petition.target);
  write_payload(writer, schema.requests()[petition.type], petition.value.data());
}

Petition read_petition(BitReader& reader, const Schema& schema, int players) {
  const std::int64_t type = reader.read_gamma();
  const std::int64_t player = reader.read_gamma();
  reader.require(type < std::ssize(schema.requests()) && player < players);
  Petition petition{.type = static_cast<std::uint32_t>(type), .player = static_cast<int>(player)};
  petition.number = static_cast<std::uint32_t>(reader.read_number());
  reader.number(petition.tick);
  petition.tenure = static_cast<std::uint32_t>(reader.read_gamma());
  petition.target = read_entity(reader);
  if (reader.ok()) read_payload(reader, schema.requests()[type], petition.value.data());
  return petition;
}

// Each item follows a one, and a zero ends the list.
template <class Write>
void write_list(BitWriter& writer, int kept_bits, std::int64_t first, std::int64_t end,
                Write write) {
  for (; first < end; ++first) {
    const BitWriter before = writer;
    writer.flag(true);
    write(first);
    if (writer.room() > kept_bits) continue;
    writer = before;
    break;
  }
  writer.flag(false);
}

}  // namespace

void write_decision(BitWriter& writer, const Decision& decision, Tick before) {
  writer.write(decision.outcome, 2);
  if (!decision.accepts()) writer.signed_number(decision.reason);
  writer.signed_number(decision.tick - before);
  writer.number(decision.wait_ticks);
}

Decision read_decision(BitReader& reader, Tick before) {
  Decision decision;
  reader.field(decision.outcome, 2);
  if (!decision.accepts())
    decision.reason = static_cast<std::int32_t>(unzigzag(reader.read_number()));
  decision.tick = before + unzigzag(reader.read_number());
  reader.number(decision.wait_ticks);
  reader.require(decision.is_made() && decision.tick >= 0 && decision.tick <= RETCON_MAX_TICK &&
                 decision.wait_ticks <= INT32_MAX);
  return decision;
}

void Asker::write(BitWriter& writer, int room_bits) const {
  const int kept_bits = writer.room() - room_bits;
  writer.flag(!empty());
  if (empty()) return;
  const std::int64_t first_unreceived = std::max(first_, received_);
  writer.number(first_);
  writer.write_gamma(first_unreceived - first_);
  write_list(writer, kept_bits, first_unreceived, end_,
             [&](std::int64_t serial) { write_petition(writer, schema_, at(serial)); });
}

void Decider::read(BitReader& reader, bool is_newest, Tick tick) {
  const bool any = reader.read(1) != 0;
  const std::int64_t first = any ? static_cast<std::int64_t>(reader.read_number()) : received_;
  std::int64_t serial = first + (any ? reader.read_gamma() : 0);
  if (is_newest && reader.ok()) {
    // The other end has its answers to all before that, or has seen them expire.
    for (std::int64_t* count : {&acked_, &decided_, &received_, &written_})
      *count = std::max(*count, first);
  }
  for (; any && reader.read(1) != 0 && reader.ok(); ++serial) {
    const Petition petition = read_petition(reader, schema_, players_);
    if (reader.ok() && is_newest && serial == received_ && received_ - acked_ < pipeline_window)
      add(petition, tick);
  }
}

bool Decider::fits(std::int64_t serial, int room_bits) const {
  room_bits -= static_cast<int>(serial + 2 - decided_) * max_decision_bits;
  if ((decided_ - acked_) * max_decision_bits < room_bits) return true;
  PacketBuffer buffer;
  BitWriter writer(buffer, std::max(room_bits, 0) / 8);
  for (std::int64_t each = acked_; each < decided_; ++each) {
    writer.flag(true);
    write_decision(writer, at(each).decision, each > acked_ ? at(each - 1).decision.tick : 0);
  }
  return writer.room() > 0;
}

void Decider::write(BitWriter& writer, int room_bits, Tick least_tick) {
  const int kept_bits = writer.room() - room_bits;
  writer.flag(acked_ < received_);
  written_ = decided_;
  if (acked_ == received_) return;
  writer.number(acked_);
  writer.write_gamma(received_ - acked_);
  Tick before = 0;
  write_list(writer, kept_bits, acked_, decided_, [&](std::int64_t serial) {
    Decision decision = at(serial).decision;
    decision.tick = std::max(decision.tick, least_tick);
    write_decision(writer, decision, std::exchange(before, decision.tick));
  });
}

void Decider::decide(std::int64_t serial, const Decision& decision) {
  if (serial >= decided_ && serial < received_) at(serial).decision = decision;
  while (decided_ < received_ && at(decided_).decision.is_made()) ++decided_;
}

}  // namespace retcon::core
