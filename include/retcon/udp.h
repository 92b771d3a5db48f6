/* Carries a match's datagrams over one UDP socket, IPv4 or IPv6. Link retcon::udp.
 *
 * An address is "host:port": "127.0.0.1:7000", "[::1]:7000" or "localhost:7000".
 * A transport belongs to one thread at a time, and serves one match after another. */
#ifndef RETCON_UDP_H
#define RETCON_UDP_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include <stdint.h>

#include "retcon/impairment.h"
#include "retcon/retcon.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  RETCON_UDP_MAX_READS = 4096,       /* per receive; the rest wait for the next one */
  RETCON_UDP_MAX_HELD_PACKETS = 4096 /* delayed by retcon_udp_impair; any more are lost */
};

typedef struct retcon_udp retcon_udp;

/* Binds a socket. Port 0 takes a free port, and "[::]" serves both IPv4 and IPv6.
 * Fails with RETCON_INVALID_ARGUMENT for a bad address, or RETCON_TRANSPORT_FAILED. */
retcon_status retcon_udp_open(const char* address, retcon_udp** udp, retcon_error* error);
/* Sends any held packets at once, then frees the transport. `udp` may be NULL. */
void retcon_udp_close(retcon_udp* udp);

uint16_t retcon_udp_port(const retcon_udp* udp);

/* Sets or replaces a machine's address; looking up a host name may block. Of two machines only
 * one needs the other's address, because the other learns it from the greeting. A server or a relay
 * never greets first, and nobody greets a spectator first. */
retcon_status retcon_udp_add_peer(retcon_udp* udp, retcon_machine machine, const char* address,
                                  retcon_error* error);

/* Loses, doubles and delays all that is sent from now on. Call it at any time; all zero ends it.
 * Each peer has `kbps` to itself.
 * Random draws start again only when `seed` differs from that of the call before. */
retcon_status retcon_udp_impair(retcon_udp* udp, const retcon_impairment* impairment, uint64_t seed,
                                retcon_error* error);

/* The steady clock that retcon_udp_update and the waits go by. */
int64_t retcon_udp_now_us(void);

/* Receives, updates the match and sends, without blocking. It fails only if the update does: a
 * failed socket call becomes RETCON_EVENT_TRANSPORT_ERROR, and play goes on. */
retcon_status retcon_udp_update(retcon_udp* udp, retcon_match* match, retcon_error* error);

/* The first and last parts of retcon_udp_update, for a game that carries out tasks or has its
 * own clock. Datagrams for a machine whose address is not known yet are skipped. */
void retcon_udp_receive(retcon_udp* udp, retcon_match* match, int64_t now_us);
void retcon_udp_send(retcon_udp* udp, retcon_match* match);

/* Sleeps until the match has work to do or a datagram arrives; not at all if it is inactive.
 * The match must be on retcon_udp_now_us's clock. Held packets leave on time meanwhile. */
void retcon_udp_wait(retcon_udp* udp, const retcon_match* match);
/* Sleeps until a time, whatever arrives: for a loop with a fixed frame rate. Held packets leave on
 * time meanwhile. */
void retcon_udp_wait_until(retcon_udp* udp, int64_t deadline_us);
/* Sleeps until every held packet has left on time. */
void retcon_udp_flush(retcon_udp* udp);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
