/* A transport moves datagrams, and knows nothing of matches. A driver joins any transport to a
 * match: it keeps the addresses, reports failures and can encrypt. Link retcon::transport.
 *
 * A driver belongs to one thread at a time, and serves one match after another. */
#ifndef RETCON_TRANSPORT_H
#define RETCON_TRANSPORT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/impairment.h"
#include "retcon/retcon.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Transports ---- */

typedef int32_t retcon_incoming_kind;
enum {
  RETCON_INCOMING_NOTHING = 0,
  RETCON_INCOMING_DATAGRAM = 1,    /* `from`, `size` and `bytes` are set */
  RETCON_INCOMING_UNREACHABLE = 2, /* `from` does not answer or has hung up, for `cause` */
  RETCON_INCOMING_FAILURE = 3      /* receiving failed, for `cause` */
};

/* What a transport's `receive` fills in. */
typedef struct retcon_incoming {
  retcon_address from;
  const char* cause;
  size_t size;
  /* One byte too many, so that an oversized datagram is not cut to a size that could be valid. */
  uint8_t bytes[RETCON_MAX_DATAGRAM_BYTES + 1];
} retcon_incoming;

/* It may lose, repeat and reorder datagrams, but not split or join them. Only `wait` may block.
 * The text of a cause must last until the next call. */
typedef struct retcon_transport {
  uint32_t struct_size;
  void* context;
  /* Sends up to RETCON_MAX_DATAGRAM_BYTES. Returns NULL, or the cause of a failure. */
  const char* (*send)(void* context, const retcon_address* to, const void* data, size_t size);
  /* Fills in the next thing that has arrived, and says what it is. */
  retcon_incoming_kind (*receive)(void* context, retcon_incoming* incoming);
  /* Sleeps for about `timeout_us` at most, and returns true as soon as a datagram is ready. It may
   * return false early. If it is NULL, retcon_driver_wait sleeps through arrivals. */
  bool (*wait)(void* context, int64_t timeout_us);
  /* Called when the driver is destroyed. It may be NULL. */
  void (*close)(void* context);
  /* An address means the same on every machine, and any may be sent to. With `host_migration`, the
   * host then tells its clients where the others are. */
  bool shares_addresses;
} retcon_transport;

/* ---- Drivers ---- */

enum {
  RETCON_DRIVER_MAX_READS = 4096,       /* per receive; the rest wait for the next one */
  RETCON_DRIVER_MAX_HELD_PACKETS = 4096 /* delayed by retcon_driver_impair; any more are lost */
};

typedef struct retcon_driver retcon_driver;

/* Copies `transport`. If this fails, its `close` is not called. */
retcon_status retcon_driver_create(const retcon_transport* transport, retcon_driver** driver,
                                   retcon_error* error);
/* Sends any held packets at once, closes the transport and frees the driver. NULL is allowed. */
void retcon_driver_destroy(retcon_driver* driver);

/* The driver's copy, to wrap or to test. What is received through it never reaches a match. */
const retcon_transport* retcon_driver_transport(const retcon_driver* driver);

/* Sets or replaces a machine's address. Of two machines only one needs the other's address, because
 * the other learns it from the greeting. A server or a relay never greets first, and nobody greets
 * a spectator first. */
retcon_status retcon_driver_add_peer(retcon_driver* driver, retcon_machine machine,
                                     const retcon_address* address, retcon_error* error);
/* Returns false if that machine's address is neither given nor learnt. */
bool retcon_driver_address(const retcon_driver* driver, retcon_machine machine,
                           retcon_address* address);

/* Each of these three encrypts all traffic from now on, and ends the sessions of any such call
 * before it. They exist if Retcon is built with RETCON_SECURE; secure.h has keys and tokens. */
struct retcon_key;
struct retcon_token;
/* For machines that trust each other with one key. `machine` is this one. */
retcon_status retcon_driver_use_shared_key(retcon_driver* driver, const struct retcon_key* key,
                                           retcon_machine machine, retcon_error* error);
/* For a server or relay: admits those whose tokens were issued with `key` for `room`. */
retcon_status retcon_driver_admit_tokens(retcon_driver* driver, const struct retcon_key* key,
                                         uint64_t room, retcon_error* error);
/* For its clients. */
retcon_status retcon_driver_use_token(retcon_driver* driver, const struct retcon_token* token,
                                      retcon_error* error);

/* Loses, doubles and delays all that the match sends from now on. Call it at any time; all zero
 * ends it. Each peer has `kbps` to itself.
 * Random draws start again only when `seed` differs from that of the call before. */
retcon_status retcon_driver_impair(retcon_driver* driver, const retcon_impairment* impairment,
                                   uint64_t seed, retcon_error* error);

/* The steady clock that retcon_driver_update and the waits go by. */
int64_t retcon_driver_now_us(void);

/* Receives, updates the match and sends, without blocking. It fails only if the update does: a
 * failure of the transport becomes RETCON_EVENT_TRANSPORT_ERROR, and play goes on. */
retcon_status retcon_driver_update(retcon_driver* driver, retcon_match* match, retcon_error* error);

/* The first and last parts of retcon_driver_update, for a game that carries out tasks or has its
 * own clock. Datagrams for a machine whose address is not known yet are skipped. */
void retcon_driver_receive(retcon_driver* driver, retcon_match* match, int64_t now_us);
void retcon_driver_send(retcon_driver* driver, retcon_match* match);

/* Sleeps until the match has work to do or a datagram arrives; not at all if it is inactive.
 * The match must be on retcon_driver_now_us's clock. Held packets leave on time meanwhile. */
void retcon_driver_wait(retcon_driver* driver, const retcon_match* match);
/* Sleeps until a time, whatever arrives: for a loop with a fixed frame rate. Held packets leave on
 * time meanwhile. */
void retcon_driver_wait_until(retcon_driver* driver, int64_t deadline_us);
/* Sleeps until every held packet has left on time. */
void retcon_driver_flush(retcon_driver* driver);

/* What the transport has carried: with encryption and its handshakes, without its own headers. */
typedef struct retcon_traffic {
  uint32_t struct_size;
  int32_t largest_packet_bytes;
  int64_t sent_packets;
  int64_t sent_bytes;
  int64_t received_packets;
  int64_t received_bytes;
  int64_t refused_packets; /* of those received: by encryption, so that no match saw them */
} retcon_traffic;

/* Set `struct_size` before the call. */
void retcon_driver_traffic(const retcon_driver* driver, retcon_traffic* traffic);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
