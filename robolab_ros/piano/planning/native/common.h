#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FINGERS = 5, MOST_DIGITS = 10, NONE = -1 };

/* The loops over time are compiled twice, and the processor picks the wider vectors if it has them. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("fma", "default")))
#else
#define VECTORISED
#endif

#define FOR(i, from, to) for (int64_t i = (from); i < (to); i++)

static inline double least(double a, double b) { return a < b ? a : b; }
static inline double most(double a, double b) { return a > b ? a : b; }
static inline double clipped(double value, double low, double high) { return least(most(value, low), high); }
