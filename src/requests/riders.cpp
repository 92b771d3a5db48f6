#include "requests/riders.hpp"

namespace retcon::core {
namespace {

// The payload's bits follow.
struct RiderHeader {
  std::uint32_t type;  // plus one, or 0 for none
  std::uint32_t number;
  retcon_entity target;
};
static_assert(sizeof(RiderHeader) == InputLayout::rider_header_bytes);

}  // namespace

void Riders::board(int player, Tick tick, InputWord* input) {
  const Petition* petition = outbox_.stamp(player, tick);
  if (petition == nullptr) return;
  const RiderHeader header{petition->type + 1, petition->number, petition->target};
  PacketBuffer bits;
  BitWriter writer(bits, RETCON_MAX_REQUEST_BYTES);
  write_payload(writer, schema_.requests()[petition->type], petition->value.data());
  std::byte* rider = reinterpret_cast<std::byte*>(input) + layout_.rider_offset();
  std::memcpy(rider, &header, sizeof header);
  std::memcpy(rider + sizeof header, bits.data(), writer.finish(bits));
}

void Riders::open(const World& world, const retcon_step& step, bool /*is_replay*/) {
  for (int player = 0; player < step.players; ++player) {
    const std::byte* rider = static_cast<const std::byte*>(step.inputs) +
                             std::size_t{step.input_stride} * player + layout_.rider_offset();
    RiderHeader header{};
    std::memcpy(&header, rider, sizeof header);
    if (header.type == 0 || header.type > schema_.requests().size()) continue;

    Petition petition{.target = header.target,
                      .tick = world.tick,
                      .number = header.number,
                      .type = header.type - 1,
                      .player = player};
    PacketBuffer bits{};
    std::memcpy(bits.data(), rider + sizeof header, layout_.rider_bytes() - sizeof header);
    BitReader reader(bits, RETCON_MAX_REQUEST_BYTES);
    read_payload(reader, schema_.requests()[petition.type], petition.value.data());
    std::optional refusal = docket_.check_rate(world, petition);
    if (!refusal) refusal = Docket::check(world, petition);
    if (refusal) {
      note(petition, *refusal);
    } else {
      docket_.add(petition);
    }
  }
}

void Riders::close(const World& world) {
  docket_.close(world, [&](const Petition& petition, std::int64_t /*tag*/,
                           const Decision& decision) { note(petition, decision); });
}

// It stands until a replay says otherwise, or its tick is final.
void Riders::note(const Petition& petition, const Decision& decision) const {
  Outbox::Record* record =
      local_.track_of(petition.player) >= 0 ? outbox_.find(petition.number) : nullptr;
  if (record != nullptr && record->stage == Outbox::Stage::sent) record->decision = decision;
}

}  // namespace retcon::core
