// The types of a game's effects and requests: small structs that are no part of its state.
#pragma once

#include "retcon/effects.h"
#include "retcon/requests.h"
#include "schema/schema.hpp"
#include "wire/bits.hpp"

namespace retcon::core {

// Room for any of those structs.
struct alignas(16) PayloadValue : std::array<std::byte, RETCON_MAX_EFFECT_BYTES> {};

// As declared, with nothing left automatic.
retcon_effect_type read_effect_type(const retcon_game& game, std::size_t index, int players);
retcon_request_type read_request_type(const retcon_game& game, std::size_t index);
int requests_per_second_of(const retcon_game& game);
int encoded_bits(const retcon_request_type& type);

// Its fields take no more than twice its size.
void write_payload(BitWriter& writer, const Schema::Type& type, const std::byte* value);
// Whatever the bits are, the fields are in range and the other bytes zero.
void read_payload(BitReader& reader, const Schema::Type& type, std::byte* value);

// Any number at all, as a game may name an entity that never was.
void write_entity(BitWriter& writer, retcon_entity entity);
retcon_entity read_entity(BitReader& reader);

}  // namespace retcon::core
