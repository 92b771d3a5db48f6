/* Random numbers and trigonometry that give the same bits on every platform. */
#ifndef RETCON_PORTABLE_H
#define RETCON_PORTABLE_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C99. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* SplitMix64, which is no good for secrets. Keep it in the state, as a RETCON_U64 field. Any value
 * is a seed. */
typedef uint64_t retcon_random;

/* One of many independent sequences from one seed. */
retcon_random retcon_random_stream(uint64_t seed, uint64_t stream);
/* These three advance `*random`, which must not be NULL. */
uint64_t retcon_random_next(retcon_random* random);
/* In [0, 1). */
double retcon_random_unit(retcon_random* random);
/* From `low` to `high`, both included and all equally likely. `low` if `high` is less. */
int64_t retcon_random_between(retcon_random* random, int64_t low, int64_t high);

/* In radians. An angle that is not finite gives NaN. */
double retcon_sin(double angle);
double retcon_cos(double angle);
/* Within +-pi. Zeros, infinities and NaN are treated as by C's atan2. */
double retcon_atan2(double y, double x);

/* A count of 65,536ths, as libfixmath's fix16_t, which has the arithmetic. */
typedef int32_t retcon_fixed;

/* Rounded to the nearest step. Unlike libfixmath's, they share no cache between threads. */
retcon_fixed retcon_fixed_sin(retcon_fixed angle);
retcon_fixed retcon_fixed_cos(retcon_fixed angle);
retcon_fixed retcon_fixed_atan2(retcon_fixed y, retcon_fixed x);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
