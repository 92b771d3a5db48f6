// Hello, challenge, hello with the cookie, welcome. The answerer keeps nothing until the third.
#include "gate.hpp"
#include "token.hpp"

namespace retcon::secure {
namespace {

// Less than the time between a match's greetings, so that each of those sends a hello.
constexpr std::int64_t hello_interval_us = 50'000;
// After so long without an answer the other end may have restarted, and lost the keys.
constexpr std::int64_t silence_before_recall_us = 1'000'000;
constexpr std::int64_t recall_interval_us = 250'000;
constexpr std::int64_t cookie_life_us = 10'000'000;
// How long after a challenge this end still expects its own call to succeed.
constexpr std::int64_t right_of_way_us = 2'000'000;
constexpr int hellos_before_any_address = 10;

template <class Hello>
Tag hello_tag(const Secret& secret, const Hello& hello) {
  return digest<Tag>(secret, "hello", {tagged_part_of(hello)});
}

// The caller's key ties a challenge or a welcome to one call.
template <class Reply>
Tag reply_tag(const Secret& secret, const PublicKey& caller_key, const Reply& reply) {
  return digest<Tag>(secret, "reply", {caller_key, tagged_part_of(reply)});
}

template <class Reply>
bool answers(const Reply& reply, const std::optional<Call>& call) {
  return call && same(reply.tag, reply_tag(call->secret, call->keys.public_key, reply));
}

}  // namespace

// ---- The caller ----

retcon_session Gatekeeper::connect(retcon_machine machine, const retcon_address& address,
                                   const TokenLayout* token) {
  const std::uint64_t room = token != nullptr ? std::uint64_t{token->grant.room} : 0;
  Entry* entry = seats_.open({room, machine});
  if (entry == nullptr) return 0;
  const std::scoped_lock lock(entry->mutex);
  Session& session = entry->session;
  session.clear();
  session.address = address;
  session.by_shared_key = token == nullptr;
  session.call =
      Call{KeyPair::draw(entropy_), token != nullptr ? token->grant.secret : *shared_key_};
  if (token != nullptr) session.call->ticket = token->ticket;
  return entry->handle;
}

bool Gatekeeper::hello_is_due(Session& session, std::int64_t now_us) {
  std::optional<Call>& call = session.call;
  if (!session.cipher) return call && now_us >= call->hello_us + hello_interval_us;
  // With a token, a machine that has lost its seat to a newer one would take it back.
  if (!session.by_shared_key) return false;
  if (!session.unanswered_since_us) session.unanswered_since_us = now_us;
  if (!call) {
    if (now_us < *session.unanswered_since_us + silence_before_recall_us) return false;
    call = Call{KeyPair::draw(entropy_), *shared_key_};
  }
  // The old keys may still be good, so datagrams keep at least every other turn.
  call->took_last_turn = !call->took_last_turn && now_us >= call->hello_us + recall_interval_us;
  return call->took_last_turn;
}

void Gatekeeper::write_hello(Entry& entry, std::int64_t now_us, retcon_packet& packet) const {
  Call& call = *entry.session.call;
  call.hello_us = now_us;
  call.hellos = std::min(call.hellos + 1, hellos_before_any_address);
  call.committed = call.cookie.has_value();
  const Introduction introduction{SeatTable::slot_of(entry.handle), call.keys.public_key,
                                  call.cookie.value_or(Cookie{})};
  const auto send = [&](auto hello) {
    hello.tag = hello_tag(call.secret, hello);
    write(hello, entry.session.address, packet);
  };
  if (call.ticket) {
    send(TokenHello{.introduction = introduction, .ticket = *call.ticket});
  } else {
    send(KeyHello{.introduction = introduction, .from = machine_, .to = entry.seat->machine});
  }
}

Gatekeeper::Arrival Gatekeeper::take_challenge(Entry& entry, const Challenge& challenge,
                                               const Origin& origin) {
  std::optional<Call>& call = entry.session.call;
  if (!answers(challenge, call)) return verdict(RETCON_GATE_FORGED);
  if (call->cookie && same(*call->cookie, challenge.cookie)) return verdict(RETCON_GATE_REPLAYED);
  // From elsewhere it may hold a stranger's cookie, or be from a host with several addresses.
  if (same(origin.address, entry.session.address)) {
    call->challenged_from_address = true;
  } else if (call->challenged_from_address || call->hellos < hellos_before_any_address) {
    return verdict(RETCON_GATE_REPLAYED);
  }
  call->cookie = challenge.cookie;
  call->challenged_us = origin.now_us;
  // A session that has keys waits its turn: the other end may only have been asleep.
  if (call->committed || entry.session.cipher) return verdict(RETCON_GATE_HANDSHAKE);
  write_hello(entry, origin.now_us, reply_);
  return with_reply(verdict(RETCON_GATE_HANDSHAKE));
}

Gatekeeper::Arrival Gatekeeper::take_welcome(Entry& entry, const Welcome& welcome,
                                             std::int64_t now_us) {
  Session& session = entry.session;
  if (!answers(welcome, session.call)) return verdict(RETCON_GATE_FORGED);
  std::optional<Cipher> cipher = Cipher::agree(Cipher::End::caller, session.call->secret,
                                               session.call->keys, welcome.public_key);
  if (!cipher) return verdict(RETCON_GATE_FORGED);
  open(entry, *cipher, welcome.sender_slot, now_us);
  return verdict(RETCON_GATE_OPENED, entry);
}

// ---- The answerer ----

Gatekeeper::Arrival Gatekeeper::take_hello(const KeyHello& hello, const Origin& origin) {
  if (!shared_key_ || !same(hello.tag, hello_tag(*shared_key_, hello))) {
    return verdict(RETCON_GATE_FORGED);
  }
  // This stops a machine's own hello from being sent back to it, or on to a third.
  const retcon_machine from = hello.from;
  if (hello.to != machine_ || from == machine_ || from < RETCON_SERVER) {
    return verdict(RETCON_GATE_FORGED);
  }
  return answer({{0, from}, *shared_key_, hello.introduction}, origin);
}

Gatekeeper::Arrival Gatekeeper::take_hello(const TokenHello& hello, const Origin& origin,
                                           std::int64_t unix_s) {
  const auto grant = ticket_key_ ? open_ticket(*ticket_key_, hello.ticket) : std::nullopt;
  if (!grant || !same(hello.tag, hello_tag(grant->secret, hello))) {
    return verdict(RETCON_GATE_FORGED);
  }
  if (grant->machine < 0) return verdict(RETCON_GATE_MALFORMED);
  if (unix_s >= hello.ticket.expires_unix_s) return verdict(RETCON_GATE_EXPIRED);
  return answer({.seat = {grant->room, grant->machine},
                 .secret = grant->secret,
                 .introduction = hello.introduction,
                 .user = grant->user,
                 .issued_unix_s = std::int64_t{grant->issued_unix_s},
                 .expires_unix_s = hello.ticket.expires_unix_s},
                origin);
}

Gatekeeper::Arrival Gatekeeper::answer(const Caller& caller, const Origin& origin) {
  if (const auto arrival = answer_from_session(caller, origin)) return *arrival;
  const Cookie& cookie = caller.introduction.cookie;
  const std::int64_t stamp_us = cookie.stamp_us;
  const bool proven = same(cookie, cookie_for(caller, origin.address, stamp_us)) &&
                      origin.now_us < stamp_us + cookie_life_us &&
                      stamp_us > seats_.spent_until_us(caller.seat);
  return proven ? welcome(caller, origin) : challenge(caller, origin);
}

// The cases that the seat's session settles as it is.
std::optional<Gatekeeper::Arrival> Gatekeeper::answer_from_session(const Caller& caller,
                                                                   const Origin& origin) {
  Entry* entry = seats_.find(caller.seat);
  if (entry == nullptr) return std::nullopt;
  const std::scoped_lock lock(entry->mutex);
  const Session& session = entry->session;
  if (session.answer && session.answer->caller_key == caller.introduction.public_key) {
    write(session.answer->welcome, origin.address, reply_);
    return with_reply(verdict(RETCON_GATE_HANDSHAKE));
  }
  if (caller.issued_unix_s) {
    if (caller.issued_unix_s < session.issued_unix_s) return verdict(RETCON_GATE_EXPIRED);
    return std::nullopt;
  }
  // When both ends call, answering both calls would leave them with different keys.
  const bool ours_wins = session.call && session.call->committed &&
                         machine_ < caller.seat.machine &&
                         origin.now_us < session.call->challenged_us + right_of_way_us;
  return ours_wins ? std::optional(verdict(RETCON_GATE_HANDSHAKE)) : std::nullopt;
}

Cookie Gatekeeper::cookie_for(const Caller& caller, const retcon_address& address,
                              std::int64_t stamp_us) const {
  const Little<std::int64_t> stamp = stamp_us;
  return {stamp, digest<Tag>(cookie_key_, "cookie",
                             {address.bytes, stamp.bytes, caller.introduction.public_key})};
}

Gatekeeper::Arrival Gatekeeper::challenge(const Caller& caller, const Origin& origin) {
  // No two stamps are equal, so they tell which cookies came before a session.
  last_stamp_us_ = std::max(last_stamp_us_ + 1, origin.now_us);
  Challenge message{.slot = caller.introduction.sender_slot,
                    .cookie = cookie_for(caller, origin.address, last_stamp_us_)};
  message.tag = reply_tag(caller.secret, caller.introduction.public_key, message);
  write(message, origin.address, reply_);
  return with_reply(verdict(RETCON_GATE_HANDSHAKE));
}

Gatekeeper::Arrival Gatekeeper::welcome(const Caller& caller, const Origin& origin) {
  const Introduction& introduction = caller.introduction;
  // A hello with a useless key can be sent again and again, so it must not cost a new pair.
  if (!unused_keys_) unused_keys_ = KeyPair::draw(entropy_);
  KeyPair& keys = *unused_keys_;
  std::optional<Cipher> cipher =
      Cipher::agree(Cipher::End::answerer, caller.secret, keys, introduction.public_key);
  if (!cipher) return verdict(RETCON_GATE_FORGED);
  const PublicKey public_key = keys.public_key;
  wipe(keys.secret_key);
  unused_keys_.reset();
  Entry* entry = seats_.open(caller.seat);
  if (entry == nullptr) return verdict(RETCON_GATE_FULL);

  Welcome message{.slot = introduction.sender_slot,
                  .sender_slot = SeatTable::slot_of(entry->handle),
                  .public_key = public_key};
  message.tag = reply_tag(caller.secret, introduction.public_key, message);
  write(message, origin.address, reply_);

  const std::scoped_lock lock(entry->mutex);
  open(*entry, *cipher, introduction.sender_slot, origin.now_us);
  Session& session = entry->session;
  session.address = origin.address;
  session.user = caller.user;
  session.issued_unix_s = caller.issued_unix_s;
  session.expires_unix_s = caller.expires_unix_s;
  session.by_shared_key = !caller.issued_unix_s;
  session.answer = Answer{introduction.public_key, message};
  return with_reply(verdict(RETCON_GATE_OPENED, *entry));
}

// ---- Both ----

void Gatekeeper::open(Entry& entry, Cipher& cipher, Slot remote_slot, std::int64_t now_us) const {
  Session& session = entry.session;
  session.cipher = cipher;
  wipe(cipher);
  session.remote_slot = remote_slot;
  session.end_call();
  session.answer.reset();
  session.heard_at_address_us = now_us;
  session.unanswered_since_us.reset();
  entry.spent_until_us = last_stamp_us_;
}

}  // namespace retcon::secure
