/* Carries each datagram as one binary WebSocket message. Link retcon::websocket.
 *
 * An address is "host:port", and IPv4. transport.h has the calls that play a match. */
#ifndef RETCON_WEBSOCKET_H
#define RETCON_WEBSOCKET_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/transport.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct retcon_websocket retcon_websocket;

/* Listens at `address`, or if that is "" only makes connections.
 * Port 0 takes a free port. `max_peers` is from 1 to RETCON_MAX_CLIENTS, and limits connections.
 * Fails with RETCON_INVALID_ARGUMENT or RETCON_TRANSPORT_FAILED. */
retcon_status retcon_websocket_open(const char* address, int32_t max_peers,
                                    retcon_websocket** websocket, retcon_error* error);
/* Destroying this driver closes `websocket`. */
retcon_driver* retcon_websocket_driver(retcon_websocket* websocket);

/* That it listens on. */
uint16_t retcon_websocket_port(const retcon_websocket* websocket);

/* retcon_driver_add_peer, with an address in text. Looking up a host name may block. Sending makes
 * the connection, and makes it again if it breaks; datagrams are lost while there is none.
 * Of two machines, only one may be given the other's address. */
retcon_status retcon_websocket_add_peer(retcon_websocket* websocket, retcon_machine machine,
                                        const char* address, retcon_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
