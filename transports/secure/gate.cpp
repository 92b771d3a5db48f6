// Datagrams through open sessions, and changes of address.
#include "gate.hpp"

#include "token.hpp"

namespace retcon::secure {
namespace {

// While packets still come from a session's address, those from elsewhere are somebody's copies.
constexpr std::int64_t silence_before_move_us = 250'000;
// A proof of address lasts for up to 2^23 us, or 8 s.
constexpr int path_proof_epoch_bits = 23;

}  // namespace

Gatekeeper::Gatekeeper(const retcon_gate_options& options)
    : machine_(options.machine),
      entropy_(options.insecure_seed),
      cookie_key_(entropy_.draw()),
      seats_(options.max_sessions, entropy_.draw()) {
  if (options.shared_key != nullptr) shared_key_ = digest(options.shared_key->bytes, "shared");
  if (options.token_key != nullptr) ticket_key_ = ticket_key_of(*options.token_key);
}

Gatekeeper::~Gatekeeper() {
  wipe(shared_key_);
  wipe(ticket_key_);
  wipe(cookie_key_);
}

bool Gatekeeper::seal(retcon_session handle, View datagram, std::int64_t now_us,
                      retcon_packet& packet) {
  Entry* entry = seats_.at(SeatTable::slot_of(handle));
  const bool fits = datagram.size() <= sizeof packet.bytes - RETCON_SEAL_BYTES;
  if (entry == nullptr || handle == 0 || datagram.empty() || !fits) return false;
  const std::scoped_lock lock(entry->mutex);
  if (entry->handle != handle) return false;
  Session& session = entry->session;
  if (hello_is_due(session, now_us)) {
    write_hello(*entry, now_us, packet);
  } else if (session.cipher) {
    session.cipher->seal(Kind::datagram, session.remote_slot, datagram, session.address, packet);
  } else {
    return false;
  }
  return true;
}

Gatekeeper::Arrival Gatekeeper::receive(const retcon_address& from, View packet,
                                        std::int64_t now_us, std::int64_t unix_s) {
  const Arrival malformed = verdict(RETCON_GATE_MALFORMED);
  if (packet.size() <= RETCON_SEAL_BYTES || packet.size() > RETCON_MAX_DATAGRAM_BYTES) {
    return malformed;
  }
  const Origin origin{from, now_us};
  const auto for_session = [&](const auto& message, auto take) {
    return message ? with_entry(message->slot, [&](Entry& entry) { return take(entry, *message); })
                   : malformed;
  };
  switch (static_cast<Kind>(packet[0])) {
    case Kind::datagram:
    case Kind::echo:
      return for_session(parse<Header>(packet.first(sizeof(Header))),
                         [&](Entry& entry, const Header& header) {
                           return take_sealed(entry, header, packet.subspan(sizeof header), origin);
                         });
    case Kind::probe:
      return for_session(parse<Probe>(packet), [&](Entry& entry, const Probe& probe) {
        return take_probe(entry, probe, origin);
      });
    case Kind::challenge:
      return for_session(parse<Challenge>(packet), [&](Entry& entry, const Challenge& message) {
        return take_challenge(entry, message, origin);
      });
    case Kind::welcome:
      return for_session(parse<Welcome>(packet), [&](Entry& entry, const Welcome& message) {
        return take_welcome(entry, message, now_us);
      });
    case Kind::key_hello:
      if (const auto hello = parse<KeyHello>(packet)) return take_hello(*hello, origin);
      break;
    case Kind::token_hello:
      if (const auto hello = parse<TokenHello>(packet)) return take_hello(*hello, origin, unix_s);
      break;
  }
  return malformed;
}

Gatekeeper::Arrival Gatekeeper::take_sealed(Entry& entry, const Header& header, View sealed,
                                            const Origin& origin) {
  Session& session = entry.session;
  if (!session.cipher) return verdict(RETCON_GATE_FORGED);
  const auto opened = session.cipher->open(header, sealed, plain_.data());
  if (!opened) return verdict(RETCON_GATE_FORGED);
  // A repeat counts too: it is the original, if a copy from elsewhere has overtaken it.
  const bool at_address = same(origin.address, session.address);
  if (at_address && opened->recent) session.heard_at_address_us = origin.now_us;
  if (!opened->fresh) return verdict(RETCON_GATE_REPLAYED);

  session.unanswered_since_us.reset();
  if (session.call && !session.call->committed) session.end_call();
  const bool may_move =
      !at_address && origin.now_us >= session.heard_at_address_us + silence_before_move_us;
  if (header.kind == Kind::echo) {
    const auto proof = parse<PathProof>({plain_.data(), opened->size});
    if (!may_move || !proof || !same(*proof, path_proof(entry, origin))) {
      return verdict(RETCON_GATE_HANDSHAKE);
    }
    session.address = origin.address;
    session.heard_at_address_us = origin.now_us;
    return verdict(RETCON_GATE_MOVED, entry);
  }

  Arrival arrival = verdict(RETCON_GATE_DATAGRAM, entry);
  arrival.data = plain_.data();
  arrival.size = opened->size;
  if (!may_move) return arrival;
  Probe probe{.slot = session.remote_slot, .proof = path_proof(entry, origin)};
  session.cipher->sign(probe);
  write(probe, origin.address, reply_);
  return with_reply(arrival);
}

Gatekeeper::Arrival Gatekeeper::take_probe(Entry& entry, const Probe& probe, const Origin& origin) {
  Session& session = entry.session;
  if (!session.cipher || !session.cipher->is_authentic(probe)) return verdict(RETCON_GATE_FORGED);
  // From elsewhere it is passed on by a stranger, who wants the echo for its own address.
  if (!same(origin.address, session.address)) return verdict(RETCON_GATE_REPLAYED);
  session.cipher->seal(Kind::echo, session.remote_slot, probe.proof, session.address, reply_);
  return with_reply(verdict(RETCON_GATE_HANDSHAKE));
}

PathProof Gatekeeper::path_proof(const Entry& entry, const Origin& origin) const {
  const Little<retcon_session> handle = entry.handle;
  const Little<std::int64_t> epoch = origin.now_us >> path_proof_epoch_bits;
  return digest<PathProof>(cookie_key_, "path", {origin.address.bytes, handle.bytes, epoch.bytes});
}

Gatekeeper::Arrival Gatekeeper::verdict(retcon_gate_verdict verdict, const Entry& entry) {
  return {.verdict = verdict,
          .session = entry.handle,
          .room = entry.seat->room,
          .machine = entry.seat->machine,
          .user = entry.session.user,
          .expires_unix_s = entry.session.expires_unix_s};
}

Gatekeeper::Arrival Gatekeeper::with_reply(Arrival arrival) const {
  arrival.reply = &reply_;
  return arrival;
}

}  // namespace retcon::secure
