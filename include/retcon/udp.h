/* Carries a match's datagrams over one UDP socket, IPv4 or IPv6. Link retcon::udp.
 *
 * An address is "host:port": "127.0.0.1:7000", "[::1]:7000" or "localhost:7000".
 * A transport belongs to one thread at a time, and serves one match after another. */
#ifndef RETCON_UDP_H
#define RETCON_UDP_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include <stdint.h>

#include "retcon/transport.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct retcon_udp retcon_udp;

/* Binds a socket. Port 0 takes a free port, and "[::]" serves both IPv4 and IPv6.
 * Fails with RETCON_INVALID_ARGUMENT for a bad address, or RETCON_TRANSPORT_FAILED. */
retcon_status retcon_udp_open(const char* address, retcon_udp** udp, retcon_error* error);
/* Sends any held packets at once, then frees the transport. `udp` may be NULL. */
void retcon_udp_close(retcon_udp* udp);

uint16_t retcon_udp_port(const retcon_udp* udp);

/* The socket's driver, for all the calls of transport.h. Destroying it closes `udp`. */
retcon_driver* retcon_udp_driver(retcon_udp* udp);

/* retcon_driver_add_peer, with an address in text. Looking up a host name may block. */
retcon_status retcon_udp_add_peer(retcon_udp* udp, retcon_machine machine, const char* address,
                                  retcon_error* error);

/* Short for the driver's calls of the same names. */
retcon_status retcon_udp_impair(retcon_udp* udp, const retcon_impairment* impairment, uint64_t seed,
                                retcon_error* error);
int64_t retcon_udp_now_us(void);
retcon_status retcon_udp_update(retcon_udp* udp, retcon_match* match, retcon_error* error);
void retcon_udp_receive(retcon_udp* udp, retcon_match* match, int64_t now_us);
void retcon_udp_send(retcon_udp* udp, retcon_match* match);
void retcon_udp_wait(retcon_udp* udp, const retcon_match* match);
void retcon_udp_wait_until(retcon_udp* udp, int64_t deadline_us);
void retcon_udp_flush(retcon_udp* udp);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
