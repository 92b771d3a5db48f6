#include "record/format.hpp"

#include <cinttypes>

#include "base/hash.hpp"

namespace retcon::core {
namespace {

std::uint32_t checksum_of(const void* data, std::size_t size) {
  return static_cast<std::uint32_t>(hash_bytes(data, size, 0));
}

}  // namespace

void Chunk::seal(Bytes packed) {
  packed_bytes = static_cast<std::uint32_t>(packed.size());
  packed_checksum = checksum_of(packed.data(), packed.size());
  checksum = checksum_of(this, offsetof(Chunk, checksum));
}

bool Chunk::is_sealed() const { return checksum == checksum_of(this, offsetof(Chunk, checksum)); }

bool Chunk::seals(Bytes packed) const {
  return packed_checksum == checksum_of(packed.data(), packed.size());
}

Message compare_games(const Heading& first, const char* first_name, const Heading& other,
                      const char* other_name) {
  if (std::strcmp(first.game, other.game) != 0) {
    return Message("%s is of another game, '%s', and %s is '%s'", first_name, first.game,
                   other_name, other.game);
  }
  if (first.game_version != other.game_version) {
    return Message("%s is of version %u of the game, and %s of version %u", first_name,
                   first.game_version, other_name, other.game_version);
  }
  if (first.game_settings != other.game_settings) {
    return Message("%s has the game's settings %#" PRIx64 ", and %s has %#" PRIx64, first_name,
                   first.game_settings, other_name, other.game_settings);
  }
  if (first.fingerprint.input != other.fingerprint.input)
    return Message("%s declares other inputs or requests than %s", first_name, other_name);
  if (first.fingerprint.state != other.fingerprint.state)
    return Message("%s declares other entities, effects or regions than %s", first_name,
                   other_name);
  return {};
}

}  // namespace retcon::core
