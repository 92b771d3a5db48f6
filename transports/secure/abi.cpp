// The C API. It checks arguments, and no message of it holds a byte of a key or a token's secret.
#include <cstdio>

#include "gate.hpp"
#include "retcon/detail/sized_struct.hpp"
#include "token.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C API names it.
struct retcon_gate : retcon::secure::Gatekeeper {
  using Gatekeeper::Gatekeeper;
  retcon_gate_arrival arrival{};
};

namespace {

using retcon::secure::TokenLayout;

retcon_status fail(retcon_error* error, retcon_status status, const char* message) {
  if (error != nullptr) {
    error->status = status;
    std::snprintf(error->message, sizeof error->message, "%s", message);
  }
  return status;
}

retcon_status refuse(retcon_error* error, const char* message) {
  return fail(error, RETCON_INVALID_ARGUMENT, message);
}

retcon_status start_sodium(retcon_error* error) {
  return sodium_init() >= 0 ? RETCON_OK
                            : fail(error, RETCON_TRANSPORT_FAILED, "libsodium cannot start");
}

retcon_status read_layout(const retcon_token& token, TokenLayout& layout, retcon_error* error) {
  layout = *retcon::secure::parse<TokenLayout>(token.bytes);
  if (layout.magic != retcon::secure::token_magic) return refuse(error, "this is not a token");
  if (layout.version != retcon::secure::token_version) {
    return refuse(error, "the token is of another version; this build reads version 1");
  }
  if (layout.grant.machine < 0) return refuse(error, "the token is damaged: it names no machine");
  return RETCON_OK;
}

}  // namespace

retcon_status retcon_key_generate(retcon_key* key, retcon_error* error) {
  if (key == nullptr) return refuse(error, "key is null");
  if (const retcon_status status = start_sodium(error)) return status;
  randombytes_buf(key->bytes, sizeof key->bytes);
  return RETCON_OK;
}

retcon_status retcon_token_issue(const retcon_key* key, const retcon_claims* claims,
                                 retcon_token* token, retcon_error* error) {
  if (key == nullptr || claims == nullptr || token == nullptr) {
    return refuse(error, "key, claims or token is null");
  }
  if (claims->machine < 0) return refuse(error, "a token's machine must be 0 or more");
  if (claims->expires_unix_s <= claims->issued_unix_s) {
    return refuse(error, "expires_unix_s must be later than issued_unix_s");
  }
  if (const retcon_status status = start_sodium(error)) return status;
  TokenLayout layout = retcon::secure::make_token(*key, *claims);
  std::memcpy(token->bytes, &layout, sizeof layout);
  retcon::secure::wipe(layout);
  return RETCON_OK;
}

retcon_status retcon_token_read(const retcon_token* token, retcon_claims* claims,
                                retcon_error* error) {
  if (token == nullptr || claims == nullptr) return refuse(error, "token or claims is null");
  TokenLayout layout;
  if (const retcon_status status = read_layout(*token, layout, error)) return status;
  const retcon::secure::Grant& grant = layout.grant;
  *claims = {grant.room, grant.machine, grant.user, grant.issued_unix_s,
             layout.ticket.expires_unix_s};
  return RETCON_OK;
}

retcon_status retcon_gate_create(const retcon_gate_options* options, retcon_gate** gate,
                                 retcon_error* error) {
  if (options == nullptr || gate == nullptr) return refuse(error, "options or gate is null");
  *gate = nullptr;
  if (!retcon::detail::reaches(options, &retcon_gate_options::insecure_seed)) {
    return refuse(error, "struct_size must be sizeof(retcon_gate_options)");
  }
  if (options->max_sessions < 1 || options->max_sessions > RETCON_MAX_SESSIONS) {
    return fail(error, RETCON_INVALID_OPTIONS, "max_sessions must be from 1 to 65536");
  }
  if (options->shared_key != nullptr && options->machine < RETCON_SERVER) {
    return fail(error, RETCON_INVALID_OPTIONS, "machine must be the server, or 0 or more");
  }
  if (const retcon_status status = start_sodium(error)) return status;
  std::unique_ptr<retcon_gate> created(new (std::nothrow)
                                           retcon_gate(retcon::detail::read_sized(options)));
  if (!created || !created->seats().allocated()) {
    return fail(error, RETCON_OUT_OF_MEMORY, "out of memory");
  }
  *gate = created.release();
  return RETCON_OK;
}

void retcon_gate_destroy(retcon_gate* gate) { delete gate; }

retcon_status retcon_gate_connect(retcon_gate* gate, retcon_machine machine,
                                  const retcon_address* address, const retcon_token* token,
                                  retcon_session* session, retcon_error* error) {
  if (gate == nullptr || address == nullptr || session == nullptr) {
    return refuse(error, "gate, address or session is null");
  }
  *session = 0;
  if (machine < RETCON_SERVER) return refuse(error, "machine must be the server, or 0 or more");
  TokenLayout layout;
  if (token != nullptr) {
    if (const retcon_status status = read_layout(*token, layout, error)) return status;
  } else if (!gate->has_shared_key()) {
    return refuse(error, "a gate without a shared key needs a token to connect");
  } else if (machine == gate->machine()) {
    return refuse(error, "a machine cannot connect to itself");
  }
  *session = gate->connect(machine, *address, token != nullptr ? &layout : nullptr);
  retcon::secure::wipe(layout);
  if (*session != 0) return RETCON_OK;
  return fail(error, RETCON_BUFFER_FULL, "all of the gate's max_sessions are in use");
}

retcon_session retcon_gate_find(const retcon_gate* gate, uint64_t room, retcon_machine machine) {
  const auto* entry = gate != nullptr ? gate->seats().find({room, machine}) : nullptr;
  return entry != nullptr ? entry->handle : 0;
}

void retcon_gate_close(retcon_gate* gate, retcon_session session) {
  if (gate != nullptr) gate->close(session);
}

bool retcon_gate_seal(retcon_gate* gate, retcon_session session, const void* data, size_t size,
                      int64_t now_us, retcon_packet* packet) {
  if (packet == nullptr) return false;
  packet->size = 0;
  return gate != nullptr && data != nullptr &&
         gate->seal(session, {static_cast<const std::uint8_t*>(data), size}, now_us, *packet);
}

const retcon_gate_arrival* retcon_gate_receive(retcon_gate* gate, const retcon_address* from,
                                               const void* data, size_t size, int64_t now_us,
                                               int64_t unix_s) {
  if (gate == nullptr) return nullptr;
  gate->arrival =
      from != nullptr && data != nullptr
          ? gate->receive(*from, {static_cast<const std::uint8_t*>(data), size}, now_us, unix_s)
          : retcon_gate::verdict(RETCON_GATE_MALFORMED);
  return &gate->arrival;
}
