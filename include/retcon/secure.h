/* Encrypts and authenticates a match's datagrams on their way to any transport. It does no I/O and
 * reads no clock. Link retcon::secure; docs/security.md has the format and the threat model. */
#ifndef RETCON_SECURE_H
#define RETCON_SECURE_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/address.h"
#include "retcon/common.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  RETCON_KEY_BYTES = 32,
  RETCON_TOKEN_BYTES = 173,
  RETCON_SEAL_BYTES = 22, /* what sealing adds to a datagram */
  RETCON_MAX_SESSIONS = 65536
};

/* A secret that machines share. */
typedef struct retcon_key {
  uint8_t bytes[RETCON_KEY_BYTES];
} retcon_key;

/* Draws a key from the system's random source. */
retcon_status retcon_key_generate(retcon_key* key, retcon_error* error);

/* ---- Tokens ---- */

/* Lets its holder take one seat. It has a secret, so hand it over by HTTPS and never log it. */
typedef struct retcon_token {
  uint8_t bytes[RETCON_TOKEN_BYTES];
} retcon_token;

/* What a token says. */
typedef struct retcon_claims {
  uint64_t room;
  retcon_machine machine; /* 0 or more */
  uint64_t user;          /* the studio's own number, which Retcon only passes on */
  int64_t issued_unix_s;  /* a token cannot displace a session that a later one opened */
  int64_t expires_unix_s; /* from then on it opens no session; open ones go on */
} retcon_claims;

/* For the back end, which shares `key` with its servers and with no player. */
retcon_status retcon_token_issue(const retcon_key* key, const retcon_claims* claims,
                                 retcon_token* token, retcon_error* error);
/* For the holder, to learn its seat. Without the key, this checks only the format. */
retcon_status retcon_token_read(const retcon_token* token, retcon_claims* claims,
                                retcon_error* error);

/* ---- Gates ---- */

/* One machine's end of all its sessions, one for each seat (a room and a machine) that it talks to.
 * It allocates only when created, and has no timers: the match's own repeats drive the handshake.
 * Any thread may call retcon_gate_seal at any time; make all other calls from one at a time. */
typedef struct retcon_gate retcon_gate;

/* Never 0. It lasts until it is closed, through restarts of the other end and changes of address.
 * Its low 16 bits are below `max_sessions` and unique among open sessions, so can index a table. */
typedef uint64_t retcon_session;

typedef struct retcon_gate_options {
  uint32_t struct_size;
  int32_t max_sessions;         /* 1 to RETCON_MAX_SESSIONS */
  retcon_machine machine;       /* this one; needed with `shared_key` only */
  const retcon_key* shared_key; /* NULL, or copied: whoever holds it may take any seat of room 0 */
  const retcon_key* token_key;  /* NULL, or copied: admits the tokens that were issued with it */
  /* For simulations only. Unless 0, it replaces the system's random source: nothing is secret. */
  uint64_t insecure_seed;
} retcon_gate_options;

/* A client with a token needs neither key. On failure `*gate` is NULL. */
retcon_status retcon_gate_create(const retcon_gate_options* options, retcon_gate** gate,
                                 retcon_error* error);
/* Wipes the keys. NULL is allowed. */
void retcon_gate_destroy(retcon_gate* gate);

/* Makes a session with `machine` at `address`, by `token`, or by the shared key if that is NULL.
 * Both ends may do so at once. Nothing is sent until retcon_gate_seal. If the seat has a session,
 * that one starts afresh. Fails with RETCON_BUFFER_FULL if every session is in use. */
retcon_status retcon_gate_connect(retcon_gate* gate, retcon_machine machine,
                                  const retcon_address* address, const retcon_token* token,
                                  retcon_session* session, retcon_error* error);
/* A seat's session, or 0. It takes constant time. */
retcon_session retcon_gate_find(const retcon_gate* gate, uint64_t room, retcon_machine machine);
/* Frees a session, and tells nobody. None closes by itself. A stale handle is ignored. */
void retcon_gate_close(retcon_gate* gate, retcon_session session);

/* What to put on the wire. */
typedef struct retcon_packet {
  retcon_address to;
  size_t size; /* 0: nothing */
  uint8_t bytes[RETCON_MAX_DATAGRAM_BYTES];
} retcon_packet;

/* Turns a match's datagram into `packet`, and returns whether there is one to send. Until the
 * session is open the datagram is lost, and a handshake packet may take its place. There is none
 * for a stale handle, or if the datagram is empty or would not fit. `now_us` is from any one clock
 * that never runs backwards, within +-2^62. */
bool retcon_gate_seal(retcon_gate* gate, retcon_session session, const void* data, size_t size,
                      int64_t now_us, retcon_packet* packet);

typedef int32_t retcon_gate_verdict;
enum {
  RETCON_GATE_DATAGRAM = 0,  /* pass `data` to the match of `room`, as from `machine` */
  RETCON_GATE_HANDSHAKE = 1, /* it was for the gate alone */
  /* The session has new keys, perhaps not for the first time. To refuse the seat, close the session
   * and do not send the reply. */
  RETCON_GATE_OPENED = 2,
  RETCON_GATE_MOVED = 3, /* the other end has proved that it is now at the sender's address */
  /* The rest are dropped, and have no session or reply. */
  RETCON_GATE_MALFORMED = 4, /* or of another version */
  RETCON_GATE_FORGED = 5,    /* or under another key, or for a session that is gone */
  RETCON_GATE_REPLAYED = 6,  /* or duplicated on the way, or passed on by a stranger */
  RETCON_GATE_EXPIRED = 7,   /* its token has run out, or a later one holds the seat */
  RETCON_GATE_FULL = 8       /* every session is in use */
};

/* Owned by the gate. It and its pointers are valid until the next retcon_gate_receive. */
typedef struct retcon_gate_arrival {
  retcon_gate_verdict verdict;
  /* With DATAGRAM, OPENED and MOVED: the session, and the seat of its other end. */
  retcon_session session;
  uint64_t room;
  retcon_machine machine;
  uint64_t user; /* from the token that it showed, or 0 */
  const uint8_t* data;
  size_t size;
  const retcon_packet* reply; /* unless NULL, send it, whatever the verdict */
  int64_t expires_unix_s;     /* of the token that it showed, or 0 */
} retcon_gate_arrival;

/* Takes one packet from the wire, in constant time. `unix_s` is used only to expire tokens.
 * It returns NULL only if `gate` is. */
const retcon_gate_arrival* retcon_gate_receive(retcon_gate* gate, const retcon_address* from,
                                               const void* data, size_t size, int64_t now_us,
                                               int64_t unix_s);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
