/* How bad a link is made on purpose, in the simulator or on a real socket. */
#ifndef RETCON_IMPAIRMENT_H
#define RETCON_IMPAIRMENT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */

/* One direction of a link. All zero is a perfect one. */
typedef struct retcon_impairment {
  double rtt_ms;    /* each packet takes half of this, up to 60,000 */
  double jitter_ms; /* a uniform draw from +-this is added, so packets may overtake */
  double loss;      /* the chance that a packet is lost, 0 to 1 */
  double duplicate; /* the chance that it arrives twice, 0 to 1 */
  /* What it carries, with 28 header bytes a packet; 0 is unlimited. Packets queue for it first of
   * all, and one that would wait over 200 ms is dropped. */
  double kbps;
  double reserved[3]; /* must be zero: room to grow, as other structs hold this one */
} retcon_impairment;

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
