/* JavaScript cannot make a C function pointer. So each callback is imported here, and
 * `address_of_NAME` returns a pointer to it. src/host.ts has the functions themselves. */
#include "retcon/hits.h"
#include "retcon/testkit.h"
#include "retcon/transport.h"

#define IMPORT(name, pointer)                                                                     \
  __attribute__((import_module("callbacks"),                                                      \
                 import_name(#name))) __typeof__(*(pointer)) on_##name;                           \
  __attribute__((export_name("address_of_" #name))) __typeof__(pointer) address_of_##name(void) { \
    return on_##name;                                                                             \
  }
#define MEMBER(type, name) (((type*)0)->name)

IMPORT(setup, MEMBER(retcon_game, setup))
IMPORT(step, MEMBER(retcon_game, step))
IMPORT(save, MEMBER(retcon_game, save))
IMPORT(load, MEMBER(retcon_game, load))
IMPORT(hash, MEMBER(retcon_game, hash))
IMPORT(sample, MEMBER(retcon_game, sample))
IMPORT(guess, MEMBER(retcon_game, guess))
IMPORT(confirmed, MEMBER(retcon_game, confirmed))
IMPORT(received, MEMBER(retcon_game, received))
IMPORT(visible, MEMBER(retcon_game, visible))
IMPORT(constrain, MEMBER(retcon_game, constrain))
IMPORT(shapes, MEMBER(retcon_game, shapes))
IMPORT(shot, MEMBER(retcon_game, shot))
IMPORT(inherit, MEMBER(retcon_game, inherit))
IMPORT(collider, MEMBER(retcon_collider, shape))
IMPORT(map, MEMBER(retcon_collider, map))
IMPORT(activity, MEMBER(retcon_playback_options, activity))
IMPORT(keep, MEMBER(retcon_extrapolation, constrain))
IMPORT(figure, (void (*)(void*, const retcon_figure*))0)
IMPORT(event, (void (*)(void*, const retcon_event*))0)
IMPORT(send, MEMBER(retcon_transport, send))
IMPORT(receive, MEMBER(retcon_transport, receive))
IMPORT(create, MEMBER(retcon_subject, create))
IMPORT(play, MEMBER(retcon_subject, play))
IMPORT(release, MEMBER(retcon_subject, release))
IMPORT(before, MEMBER(retcon_subject, before_update))
IMPORT(after, MEMBER(retcon_subject, after_update))

/* The module is built without unwinding, so what the standard library would throw is a trap.
 * exhaustion.cpp keeps a lack of memory from coming to that. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void* __cxa_allocate_exception(size_t size) { __builtin_trap(); }
void __cxa_throw(void* thrown, void* type, void (*destroy)(void*)) { __builtin_trap(); }
/* NOLINTEND(bugprone-reserved-identifier) */
