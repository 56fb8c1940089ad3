/* A beam search for the digit of each note. search.py explains the costs and owns the arrays. */

#include "notes.h"

enum { REMEMBERED = 32, DIVISION_NOTES = 3, DIVISIONS = 27, WAYS = 3 };
/* A key that was left this long ago no longer tells two states apart. */
static const double FORGOTTEN_AFTER_S = 0.04;
static const double CROWDING = 0.1;

typedef struct {
    int64_t note, earlier, row;
    double weight, apart_cost;
} Link;

typedef struct {
    double shift, noticed_shift_s, per_second_shifted, per_metre_moved, brief_s, brief_share, margin, longest_gap_s;
} Prices;

/* A digit's last note: when it can leave at the soonest, when it will, and how much earlier it could sound.
 */
typedef struct {
    int32_t note, touch;
    double soonest_s, clear_s, slack_s;
} Hold;

typedef unsigned __int128 History; /* The last choices, four bits each, the latest lowest. */

typedef struct {
    History history;
    double cost;
    int32_t latest_touch[2];
    int32_t division; /* Which hand took each of the last few notes, or none, as the digits of a number. */
    Hold holds[MOST_DIGITS];
} State;

typedef struct {
    double rank, cost;
    int32_t parent;
    int16_t choice, has_paid;
} Candidate;

typedef struct {
    const Note *notes;
    const double *own, *gap_s, *wrist_m, *pair_costs;
    const Link *links, *links_end; /* Those of the present note. */
    const Prices *prices;
    const int64_t *chosen;
    int64_t digits, touches, at;
} Search;

static inline double shift_cost(const Prices *prices, double shift_s) {
    return least(shift_s * prices->shift / prices->noticed_shift_s,
                 prices->shift + prices->per_second_shifted * shift_s);
}

/* When each digit must be clear of its key if `digit` is to play the note on time; INFINITY if it may stay.
 * A note in the way is played earlier as far as it can be. Returns how late this one must be, for the rest.
 */
static inline double deadlines(const Search *s, const State *state, const int *busy, int count, int digit,
                               double *deadline_s) {
    const Note *note = &s->notes[s->at];
    const double *gap_s = s->gap_s + (note->first_touch + digit) * s->touches;
    double delay_s = 0;
    for (int k = 0; k < count; k++) {
        const Hold *hold = &state->holds[busy[k]];
        int same_hand = (busy[k] < FINGERS) == (digit < FINGERS);
        deadline_s[k] =
            note->arrive_s - gap_between(&s->notes[hold->note], note, same_hand, gap_s[hold->touch]);
        delay_s = most(delay_s, hold->soonest_s - deadline_s[k] - hold->slack_s);
    }
    return delay_s;
}

/* The digits whose last notes are recent enough to be in the way. */
static inline int busy_digits(const Search *s, const State *state, int *busy) {
    const Note *note = &s->notes[s->at];
    double since_s = note->arrive_s - note->most_shift_s - s->prices->longest_gap_s;
    int count = 0;
    for (int digit = 0; digit < s->digits; digit++)
        if (state->holds[digit].clear_s > since_s) busy[count++] = digit;
    return count;
}

/* The sound that `digit` would cut short by playing the note, and the timing that it would bend. */
static inline double playing_cost(const Search *s, const State *state, const int *busy, int count,
                                  int digit) {
    double deadline_s[MOST_DIGITS], delay_s = deadlines(s, state, busy, count, digit, deadline_s);
    if (delay_s > s->notes[s->at].most_shift_s + 1e-9) return INFINITY;
    double cost = delay_s > 0 ? shift_cost(s->prices, delay_s) : 0;
    for (int k = 0; k < count; k++) {
        const Hold *hold = &state->holds[busy[k]];
        double left_s = deadline_s[k] + delay_s;
        if (left_s >= hold->clear_s) continue;
        const Note *held = &s->notes[hold->note];
        double unheard_s = least(held->heard_clear_s, hold->clear_s) - most(left_s, hold->soonest_s);
        unheard_s -= (1 - s->prices->brief_share) * least(unheard_s, s->prices->brief_s);
        cost += held->per_second_unheard * most(unheard_s, 0) +
                held->per_second_off_key * (hold->clear_s - left_s);
        if (hold->soonest_s > left_s) cost += shift_cost(s->prices, hold->soonest_s - left_s);
    }
    return cost;
}

/* Each digit's cost before it meets the keys that are down: its own, its links', and its wrist's journey. */
static inline void style_costs(const Search *s, const State *state, double *cost) {
    const double *wrist_m = s->wrist_m + s->notes[s->at].first_touch;
    for (int digit = 0; digit < s->digits; digit++) {
        int32_t latest = state->latest_touch[digit >= FINGERS];
        double moved_m = latest == NONE ? 0 : fabs(wrist_m[digit] - s->wrist_m[latest]);
        cost[digit] = state->cost + s->own[s->at * s->digits + digit] + s->prices->per_metre_moved * moved_m;
    }
    for (const Link *link = s->links; link < s->links_end; link++) {
        int64_t back = s->at - 1 - link->earlier;
        int then = back < REMEMBERED ? (int)(state->history >> 4 * back) & 15 : s->chosen[link->earlier];
        if (then == s->digits) continue;
        const double *pair = s->pair_costs + (link->row * FINGERS + then % FINGERS) * FINGERS;
        for (int thumb = 0; thumb < s->digits; thumb += FINGERS)
            for (int finger = 0; finger < FINGERS; finger++)
                cost[thumb + finger] +=
                    thumb == then - then % FINGERS ? link->weight * pair[finger] : link->apart_cost;
    }
}

static inline int32_t division_after(const Search *s, const State *state, int choice) {
    return (state->division * WAYS + (choice == s->digits ? 2 : choice / FINGERS)) % DIVISIONS;
}

static void advance(const Search *s, const State *parent, const Candidate *candidate, State *state) {
    const Note *note = &s->notes[s->at];
    int digit = candidate->choice;
    *state = *parent;
    state->cost = candidate->cost;
    state->history = parent->history << 4 | digit;
    state->division = division_after(s, parent, digit);
    if (digit == s->digits) return;

    int busy[MOST_DIGITS], count = busy_digits(s, parent, busy);
    double deadline_s[MOST_DIGITS], delay_s = deadlines(s, parent, busy, count, digit, deadline_s);
    double slack_s = note->most_shift_s;
    for (int k = 0; k < count; k++) {
        Hold *hold = &state->holds[busy[k]];
        double advance_s = most(hold->soonest_s - deadline_s[k] - delay_s, 0);
        slack_s = least(slack_s, most(deadline_s[k] - hold->soonest_s, 0));
        hold->clear_s = least(hold->clear_s, deadline_s[k] + delay_s);
        hold->soonest_s -= advance_s;
        hold->slack_s -= advance_s;
    }
    double soonest_s = note->soonest_clear_s + delay_s;
    int32_t touch = state->latest_touch[digit >= FINGERS] = note->first_touch + digit;
    state->holds[digit] = (Hold){s->at, touch, soonest_s, most(note->full_clear_s, soonest_s), slack_s};
}

static inline uint64_t mixed(uint64_t code, uint64_t value) {
    code = (code ^ value) * 0x9E3779B97F4A7C15u;
    return code ^ code >> 29;
}

/* Equal for candidates with the same future: the same keys down, last keys and choices that links will ask
 * for. */
static inline uint64_t code_of(const Search *s, const State *parent, int choice, History asked_for) {
    const Note *note = &s->notes[s->at];
    History history = (parent->history << 4 | choice) & asked_for;
    uint64_t code = mixed(mixed(mixed(16, choice), history), history >> 64);
    for (int digit = 0; digit < s->digits; digit++)
        if (digit != choice && parent->holds[digit].clear_s > note->arrive_s - FORGOTTEN_AFTER_S)
            code = mixed(code, parent->holds[digit].touch + 1);
    for (int hand = 0; hand < 2; hand++)
        if (choice == s->digits || hand != choice / FINGERS)
            code = mixed(code, parent->latest_touch[hand] + 4096);
    return code | 1;
}

/* Adds a code to a hash set, and says whether it is new. */
static inline int is_new(uint64_t *set, uint64_t mask, uint64_t code) {
    uint64_t slot = code >> 20 & mask;
    while (set[slot] && set[slot] != code) slot = (slot + 1) & mask;
    return set[slot] != code && (set[slot] = code);
}

static inline void sift_down(Candidate *heap, int count, int place) {
    Candidate moving = heap[place];
    for (int child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && heap[child + 1].rank < heap[child].rank;
        if (heap[child].rank >= moving.rank) break;
        heap[place] = heap[child];
    }
    heap[place] = moving;
}

/* Every way to extend the states, as a heap, but for those that cost `margin` more than one already found. */
static int candidates_of(const Search *s, const State *states, int count, Candidate *heap) {
    int size = 0;
    double best = INFINITY;
    for (int parent = 0; parent < count; parent++) {
        const State *state = &states[parent];
        int busy[MOST_DIGITS], busy_count = busy_digits(s, state, busy);
        double cost[MOST_DIGITS + 1];
        style_costs(s, state, cost);
        cost[s->digits] = state->cost + s->notes[s->at].drop_cost;
        for (int choice = 0; choice <= s->digits; choice++) {
            if (choice < s->digits && cost[choice] < best + s->prices->margin)
                cost[choice] += playing_cost(s, state, busy, busy_count, choice);
            if (!(cost[choice] < best + s->prices->margin)) continue;
            best = least(best, cost[choice]);
            heap[size++] = (Candidate){cost[choice], cost[choice], parent, choice, 0};
        }
    }
    for (int place = size / 2 - 1; place >= 0; place--) sift_down(heap, size, place);
    return size;
}

/* Writes each note's digit to `chosen`, or `digits` for a dropped note, and the cost of it all to `total`.
 * `last_asked[i]` is the last note whose link to note i keeps states apart. Returns 1 if memory ran out. */
int search(const Note *notes, int64_t count, int64_t digits, const double *own, const double *gap_s,
           const double *wrist_m, int64_t touches, const Link *links, int64_t link_count,
           const double *pair_costs, const int64_t *last_asked, const int64_t *widths, const Prices *prices,
           int64_t *chosen, double *total) {
    int64_t widest = 1, all_widths = 1, slots = 1;
    for (int64_t at = 0; at < count; at++) widest = most(widest, widths[at]), all_widths += widths[at];
    while (slots < 2 * widest * (digits + 1)) slots *= 2;
    State *both = calloc(2 * widest, sizeof(State)), *states = both, *next = both + widest;
    Candidate *heap = malloc(widest * (digits + 1) * sizeof(Candidate));
    uint64_t *seen = malloc(slots * sizeof(uint64_t));
    int32_t *origins = malloc(all_widths * sizeof(int32_t)),
            *origin = origins; /* Parent and choice, as one number. */
    int failed = !both || !heap || !seen || !origins;
    if (failed) goto done;

    Search s = {notes, own, gap_s, wrist_m, pair_costs, links, links, prices, chosen, digits, touches, 0};
    states[0].latest_touch[0] = states[0].latest_touch[1] = NONE;
    for (int digit = 0; digit < digits; digit++) states[0].holds[digit].clear_s = -INFINITY;
    for (int alive = 1; s.at < count; origin += widths[s.at++]) {
        for (s.links = s.links_end; s.links_end < links + link_count && s.links_end->note == s.at;)
            s.links_end++;
        History asked_for = 0;
        for (int64_t back = 0; back < REMEMBERED && back <= s.at; back++)
            if (last_asked[s.at - back] > s.at) asked_for |= (History)15 << 4 * back;
        /* What leaves the states' memory is taken from the best of them. */
        if (s.at >= REMEMBERED) chosen[s.at - REMEMBERED] = states[0].history >> 4 * (REMEMBERED - 1);

        int size = candidates_of(&s, states, alive, heap), kept = 0, rivals[DIVISIONS] = {0};
        uint64_t mask = 1;
        while (mask < 2 * (uint64_t)size - 1) mask = 2 * mask + 1;
        memset(seen, 0, (mask + 1) * sizeof(uint64_t));
        for (double ceiling = heap->cost + prices->margin;
             size && kept < widths[s.at] && heap->rank <= ceiling;) {
            const State *parent = &states[heap->parent];
            if (heap->has_paid) {
                origin[kept] = heap->parent * 16 + heap->choice;
                advance(&s, parent, heap, &next[kept++]);
                *heap = heap[--size];
            } else if (is_new(seen, mask, code_of(&s, parent, heap->choice, asked_for))) {
                /* Near-copies of the best state would crowd out another division between the hands, whose
                 * worth shows only a few notes later. So a state pays for each cheaper one with the same
                 * division. */
                double cheaper = rivals[division_after(&s, parent, heap->choice)]++;
                heap->rank += prices->margin == INFINITY ? CROWDING * cheaper * cheaper : 0;
                heap->has_paid = 1;
            } else {
                *heap = heap[--size];
            }
            sift_down(heap, size, 0);
        }
        State *old = states;
        states = next, next = old, alive = kept;
    }
    *total = states[0].cost;
    for (int64_t at = count - 1, state = 0; at >= 0; at--) {
        origin -= widths[at];
        chosen[at] = origin[state] % 16;
        state = origin[state] / 16;
    }
done:
    free(both), free(heap), free(seen), free(origins);
    return failed;
}
