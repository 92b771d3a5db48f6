/* Finds a path through NATs with ICE, STUN and TURN, by libnice. Link retcon::ice.
 *
 * Each two machines swap offers through the game's own signalling. transport.h has the calls that
 * play a match. */
#ifndef RETCON_ICE_H
#define RETCON_ICE_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include "retcon/transport.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { RETCON_ICE_MAX_OFFER_BYTES = 8192 };

typedef struct retcon_ice retcon_ice;

/* Each text is copied, and may be NULL. A server is "host:port", and IPv4. There is no default. */
typedef struct retcon_ice_options {
  uint32_t struct_size;
  retcon_machine machine; /* this one */
  const char* local_ip;   /* the only one to use; NULL for those of every interface but loopback */
  const char* stun_server;
  const char* turn_server;
  const char* turn_user;
  const char* turn_password;
  bool relay_only; /* sends everything through the TURN server */
} retcon_ice_options;

/* Looking up a server's name may block. */
retcon_status retcon_ice_open(const retcon_ice_options* options, retcon_ice** ice,
                              retcon_error* error);
/* Destroying this driver closes `ice`. That waits for the TURN server to free its relays: one
 * round trip, or up to five seconds if it does not answer. */
retcon_driver* retcon_ice_driver(retcon_ice* ice);

/* Starts to gather the addresses at which `machine` might reach this one. Both must call it for
 * each other. A second call starts again, and needs new offers both ways. */
retcon_status retcon_ice_add_peer(retcon_ice* ice, retcon_machine machine, retcon_error* error);

/* The text to pass to `machine`, or NULL while it is being gathered: ask again in each frame. It
 * holds a password, and lasts until the next retcon_ice_add_peer. */
const char* retcon_ice_offer(retcon_ice* ice, retcon_machine machine);
/* Takes the offer that `machine` made for this one, and starts to try its addresses. */
retcon_status retcon_ice_accept(retcon_ice* ice, retcon_machine machine, const char* offer,
                                retcon_error* error);

typedef int32_t retcon_ice_path;
enum {
  RETCON_ICE_PATH_NONE = 0,    /* that machine was not added, or every address failed */
  RETCON_ICE_PATH_PENDING = 1, /* datagrams are lost meanwhile */
  RETCON_ICE_PATH_DIRECT = 2,
  RETCON_ICE_PATH_RELAYED = 3
};

/* This and retcon_ice_offer keep ICE going, as receiving does once there is a match. */
retcon_ice_path retcon_ice_path_to(retcon_ice* ice, retcon_machine machine);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
