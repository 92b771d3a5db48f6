/* Where a datagram comes from or goes to. */
#ifndef RETCON_ADDRESS_H
#define RETCON_ADDRESS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include <stdint.h>

/* Its meaning is its transport's. The bytes that are not used are zero, so two addresses are the
 * same if all their bytes are. */
typedef struct retcon_address {
  uint8_t bytes[32];
} retcon_address;
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
