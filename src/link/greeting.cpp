#include "link/greeting.hpp"

#include <algorithm>
#include <cinttypes>

#include "base/hash.hpp"

namespace retcon::core {
namespace {

constexpr std::uint32_t magic = 'R' | 'T' << 8 | 'C' << 16 | 'N' << 24;
constexpr int checksum_bytes = sizeof(std::uint32_t);

std::uint32_t checksum_of(const PacketBuffer& packet, int size) {
  return static_cast<std::uint32_t>(hash_bytes(packet.data(), size, 0));
}

template <class Stream>
void describe_machine(Stream& stream, Machine& machine) {
  int code = machine - RETCON_SERVER;
  stream.field(code, 16);
  machine = code + RETCON_SERVER;
}

template <class Stream>
void describe(Stream& stream, Greeting& greeting) {
  // Every wire version starts like this, so that any two can name their difference.
  std::uint32_t mark = magic;
  stream.field(mark, 32);
  stream.require(mark == magic);
  stream.field(greeting.terms[term_wire_version], 8);
  describe_machine(stream, greeting.from);
  describe_machine(stream, greeting.to);
  stream.word(greeting.nonce);
  stream.word(greeting.echo);
  stream.field(greeting.count, 31);
  stream.flag(greeting.settled);
  if (greeting.terms[term_wire_version] != wire_version) return;

  for (int term = term_wire_version + 1; term < term_count; ++term) {
    if (term == term_host && greeting.terms[term_mode] < RETCON_MODE_RELAY) break;
    if (term == term_snapshot_interval && greeting.terms[term_mode] != RETCON_MODE_SERVER) break;
    stream.number(greeting.terms[term]);
  }
  bool has_outline = greeting.outline_size > 0;
  stream.flag(has_outline);
  if (has_outline) stream.field(greeting.outline_size, 9);
  stream.require(greeting.outline_size <= Outline::max_parts);
  greeting.outline_size = std::min(greeting.outline_size, Outline::max_parts);
  for (std::uint16_t& hash : std::span(greeting.outline).first(greeting.outline_size))
    stream.field(hash, 16);
}

const char* name_of_mode(std::int64_t mode) {
  if (mode == RETCON_MODE_PEERS) return "peers";
  if (mode == RETCON_MODE_SERVER) return "server";
  return mode == RETCON_MODE_LOCKSTEP ? "lockstep" : "relay";
}

struct Wording {
  const char* name;
  bool is_hash;
};

constexpr std::array<Wording, term_count> wordings{{
    {"wire version", false},
    {"game (name and schema)", true},
    {"game version", false},
    {"choice of game settings", true},
    {"input schema", true},
    {"state schema", true},
    {"tick rate", false},
    {"mode", false},
    {"number of players", false},
    {"seating of players on machines, or choice of who may come late", true},
    {"number of spectators", false},
    {"start tick", false},
    {"number of ticks", false},
    {"choice of host_migration", true},
    {"number of ticks between snapshots", false},
    {"size of message buffer", false},
}};

}  // namespace

// A schema comes last, as its rules follow from the options.
Term first_difference(const Terms& ours, const Terms& theirs) {
  for (const bool of_schema : {false, true}) {
    for (int term = 0; term < term_count; ++term) {
      if (ours[term] != theirs[term] && is_of_schema(Term(term)) == of_schema) return Term(term);
    }
  }
  return term_count;
}

const char* name_of_term(Term term) { return wordings[term].name; }

Message compare_terms(const Terms& ours, const Terms& theirs, Machine other) {
  const Term term = first_difference(ours, theirs);
  const Message differs("%s has a different %s", name_of(other).c_str(), name_of_term(term));
  if (wordings[term].is_hash) return differs;
  if (term == term_mode) {
    return Message("%s: %s there, %s here", differs.c_str(), name_of_mode(theirs[term]),
                   name_of_mode(ours[term]));
  }
  return Message("%s: %" PRId64 " there, %" PRId64 " here", differs.c_str(), theirs[term],
                 ours[term]);
}

int write_greeting(const Greeting& greeting, PacketBuffer& packet) {
  BitWriter writer(packet, RETCON_MAX_DATAGRAM_BYTES - checksum_bytes);
  Greeting copy = greeting;
  describe(writer, copy);
  const int size = writer.finish(packet);
  const std::uint32_t checksum = checksum_of(packet, size);
  std::memcpy(packet.data() + size, &checksum, checksum_bytes);
  return size + checksum_bytes;
}

std::optional<Greeting> read_greeting(const PacketBuffer& packet, int size) {
  const int body = size - checksum_bytes;
  if (body <= 0) return {};
  const std::uint32_t checksum = checksum_of(packet, body);
  if (std::memcmp(packet.data() + body, &checksum, checksum_bytes) != 0) return {};

  BitReader reader(packet, body);
  Greeting greeting;
  describe(reader, greeting);
  const bool known = greeting.terms[term_wire_version] == wire_version;
  if (!(known ? reader.at_end() : reader.ok()) || greeting.nonce == 0) return {};
  return greeting;
}

}  // namespace retcon::core
