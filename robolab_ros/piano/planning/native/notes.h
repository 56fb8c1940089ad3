/* What the search and the schedule know of a note. The layout is that of NOTE in search.py. */

#include "common.h"

typedef struct {
    int64_t first_touch; /* Digit 0 on its key. */
    int64_t glissando;   /* Which one it belongs to, or NONE. */
    double glissando_gap_s, most_shift_s;
    double arrive_s, soonest_clear_s, heard_clear_s, full_clear_s;
    double per_second_unheard, per_second_off_key, drop_cost;
} Note;

/* The least time from `earlier` clearing the keys to the descent of `later`, given the reach table's.
 * The notes of one glissando fit by construction, and its hand plays nothing else meanwhile. */
static inline double gap_between(const Note *earlier, const Note *later, int same_hand, double table_s) {
    if (earlier->glissando == later->glissando) return later->glissando == NONE ? table_s : -INFINITY;
    return same_hand ? most(table_s, most(earlier->glissando_gap_s, later->glissando_gap_s)) : table_s;
}
