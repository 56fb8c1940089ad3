/* Exact times for a fingering. See schedule.py. */

#include "notes.h"

typedef struct {
    const Note *notes;
    const int64_t *digit;
    const double *gap_s;
    int64_t touches;
} Fingering;

static inline double gap_s_of(const Fingering *f, int64_t earlier, int64_t later) {
    const Note *first = &f->notes[earlier], *second = &f->notes[later];
    int64_t a = f->digit[earlier], b = f->digit[later];
    double table_s = f->gap_s[(second->first_touch + b) * f->touches + first->first_touch + a];
    return gap_between(first, second, a / FINGERS == b / FINGERS, table_s);
}

/* Forgets the notes that are gone by `before_s`. Returns how many are left. */
static int64_t forget(int64_t *recent, int64_t count, const double *gone_by_s, double before_s) {
    int64_t left = 0;
    for (int64_t k = 0; k < count; k++)
        if (gone_by_s[recent[k]] > before_s) recent[left++] = recent[k];
    return left;
}

/* Sets `digit` to NONE for a note that cannot be played after all. `recent` and `slack_s` are room to work
 * in. */
int schedule(const Note *notes, int64_t count, const double *gap_s, int64_t touches, double horizon_s,
             int64_t *digit, double *shift_s, double *clear_s, int64_t *cut_by, int64_t *recent,
             double *slack_s) {
    Fingering f = {notes, digit, gap_s, touches};
    /* Onsets first. Until they are known, `clear_s` is only the time by which each note is surely gone. */
    for (int64_t at = 0, near = 0; at < count; at++) {
        if (digit[at] == NONE) continue;
        const Note *note = &notes[at];
        double delay_s = 0;
        for (int64_t k = 0; k < near; k++) {
            int64_t other = recent[k];
            double overrun_s =
                notes[other].soonest_clear_s + shift_s[other] + gap_s_of(&f, other, at) - note->arrive_s;
            delay_s = most(delay_s, overrun_s - slack_s[other]);
        }
        if (delay_s > note->most_shift_s + 1e-9) {
            digit[at] = NONE;
            continue;
        }
        shift_s[at] = delay_s, slack_s[at] = note->most_shift_s, clear_s[at] = note->full_clear_s + delay_s;
        for (int64_t k = 0; k < near; k++) {
            int64_t other = recent[k];
            double deadline_s = note->arrive_s - gap_s_of(&f, other, at);
            double overrun_s = notes[other].soonest_clear_s + shift_s[other] - deadline_s;
            double advance_s = most(overrun_s - delay_s, 0);
            clear_s[other] = least(clear_s[other], deadline_s + delay_s);
            shift_s[other] -= advance_s, slack_s[other] -= advance_s;
            slack_s[at] = least(slack_s[at], most(-overrun_s, 0));
        }
        near = forget(recent, near, clear_s, note->arrive_s - horizon_s);
        recent[near++] = at;
    }
    for (int64_t at = 0, near = 0; at < count; at++) {
        clear_s[at] = most(notes[at].full_clear_s, notes[at].soonest_clear_s + shift_s[at]),
        cut_by[at] = NONE;
        if (digit[at] == NONE) continue;
        for (int64_t k = 0; k < near; k++) {
            double deadline_s = notes[at].arrive_s + shift_s[at] - gap_s_of(&f, recent[k], at);
            if (deadline_s < clear_s[recent[k]]) clear_s[recent[k]] = deadline_s, cut_by[recent[k]] = at;
        }
        near = forget(recent, near, clear_s, notes[at].arrive_s - horizon_s);
        recent[near++] = at;
    }
    return 0;
}
