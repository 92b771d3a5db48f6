/* Carries a match's datagrams over one UDP socket, IPv4 or IPv6. Link retcon::udp.
 *
 * An address is "host:port": "127.0.0.1:7000", "[::1]:7000" or "localhost:7000".
 * transport.h has the calls that play a match. */
#ifndef RETCON_UDP_H
#define RETCON_UDP_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/transport.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct retcon_udp retcon_udp;

/* Binds a socket. Port 0 takes a free port, and "[::]" serves both IPv4 and IPv6.
 * Fails with RETCON_INVALID_ARGUMENT for a bad address, or RETCON_TRANSPORT_FAILED. */
retcon_status retcon_udp_open(const char* address, retcon_udp** udp, retcon_error* error);
/* Destroying this driver closes `udp`. */
retcon_driver* retcon_udp_driver(retcon_udp* udp);

/* That it listens on. */
uint16_t retcon_udp_port(const retcon_udp* udp);

/* retcon_driver_add_peer, with an address in text. Looking up a host name may block. */
retcon_status retcon_udp_add_peer(retcon_udp* udp, retcon_machine machine, const char* address,
                                  retcon_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
