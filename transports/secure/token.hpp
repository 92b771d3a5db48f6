// Seals a grant into a ticket, and opens it again.
#pragma once

#include "crypto.hpp"

namespace retcon::secure {

// Derived, so that using one key both for tokens and as a shared key mixes nothing up.
inline Secret ticket_key_of(const retcon_key& key) { return digest(key.bytes, "ticket"); }

struct TicketContext {
  std::uint8_t version;
  Little<std::int64_t> expires_unix_s;
};

inline TokenLayout make_token(const retcon_key& key, const retcon_claims& claims) {
  TokenLayout token{.grant = {claims.room, claims.machine, claims.user, claims.issued_unix_s, {}},
                    .ticket = {.expires_unix_s = claims.expires_unix_s}};
  Ticket& ticket = token.ticket;
  randombytes_buf(token.grant.secret.data(), token.grant.secret.size());
  randombytes_buf(ticket.nonce.data(), ticket.nonce.size());
  const TicketContext context{token_version, ticket.expires_unix_s};
  Secret ticket_key = ticket_key_of(key);
  crypto_aead_xchacha20poly1305_ietf_encrypt(
      ticket.sealed_grant.data(), nullptr, view_of(token.grant).data(), sizeof(Grant),
      view_of(context).data(), sizeof context, nullptr, ticket.nonce.data(), ticket_key.data());
  wipe(ticket_key);
  return token;
}

inline std::optional<Grant> open_ticket(const Secret& ticket_key, const Ticket& ticket) {
  const TicketContext context{token_version, ticket.expires_unix_s};
  Bytes<sizeof(Grant)> grant;
  const int failed = crypto_aead_xchacha20poly1305_ietf_decrypt(
      grant.data(), nullptr, nullptr, ticket.sealed_grant.data(), ticket.sealed_grant.size(),
      view_of(context).data(), sizeof context, ticket.nonce.data(), ticket_key.data());
  return failed != 0 ? std::nullopt : parse<Grant>(grant);
}

}  // namespace retcon::secure
