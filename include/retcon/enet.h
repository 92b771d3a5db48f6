/* Carries datagrams as unsequenced ENet packets on channel 0. Link retcon::enet.
 *
 * An address is "host:port", and IPv4. transport.h has the calls that play a match. */
#ifndef RETCON_ENET_H
#define RETCON_ENET_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/transport.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct retcon_enet retcon_enet;

/* Makes a host that both accepts and makes connections.
 * Port 0 takes a free port. `max_peers` is from 1 to RETCON_MAX_CLIENTS, and limits connections.
 * Fails with RETCON_INVALID_ARGUMENT or RETCON_TRANSPORT_FAILED. */
retcon_status retcon_enet_open(const char* address, int32_t max_peers, retcon_enet** enet,
                               retcon_error* error);
/* Destroying this driver closes `enet`. */
retcon_driver* retcon_enet_driver(retcon_enet* enet);

/* That it listens on. */
uint16_t retcon_enet_port(const retcon_enet* enet);

/* retcon_driver_add_peer, with an address in text. Looking up a host name may block. Sending makes
 * the connection, and makes it again if it breaks; datagrams are lost while there is none. */
retcon_status retcon_enet_add_peer(retcon_enet* enet, retcon_machine machine, const char* address,
                                   retcon_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
