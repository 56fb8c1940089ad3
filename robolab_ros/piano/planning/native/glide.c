/* The sideways path of every wrist and fingertip. glide.py explains the method and owns the arrays.
 *
 * A path is a row of `n` instants. Each step looks a fixed number of instants both ways and leaves that many
 * unusable at each end, so that any stretch of a piece comes out the same however the piece is cut up. */

#include "common.h"

enum { PER_HAND = 6, MOST_POSITIONS = 12, SLOPE_MARGIN = 31, SPARE_ROWS = 24 };

typedef struct {
    double grid_s, speed_m_s, acceleration_m_s2, easy_speed_m_s, easy_acceleration_m_s2;
    double on_key_wrist_speed_m_s, finger_speed_m_s;
} Pace;

/* A fingertip is on the keys from `arrive_s` to `clear_s`. Only in a glissando does it move meanwhile. */
typedef struct {
    double arrive_s, clear_s, from_m, to_m;
} Stay;

/* The value held between two fences, and midway where they cross. */
static inline double fenced(double value, double low, double high) {
    double middle = (low + high) / 2;
    return clipped(value, least(low, middle), most(high, middle));
}

/* Lowers a path to the highest one under it that is nowhere steeper than the rising `ramp`. */
VECTORISED static void under_slopes(double *restrict path, const double *restrict ramp, int64_t n,
                                    double *restrict old) {
    for (int step = 1; step <= SLOPE_MARGIN; step *= 2) {
        memcpy(old, path, n * sizeof(double));
        FOR(i, step, n - step) {
            double from_before = old[i - step] + (ramp[i] - ramp[i - step]);
            path[i] = least(old[i], least(from_before, old[i + step] + (ramp[i + step] - ramp[i])));
        }
    }
}

/* Minus the lower envelope of the parabolas `rise * k * k` set on each point, for k up to `reach`. */
VECTORISED static void flip_under_parabolas(double *restrict path, int64_t n, double rise, int reach,
                                            double *restrict old) {
    memcpy(old, path, n * sizeof(double));
    /* Three at a time, as the time goes on reading and writing the path. */
    for (int a = 1; a <= reach; a += 3) {
        int b = least(a + 1, reach), c = least(a + 2, reach);
        FOR(i, c, n - c) {
            double near = least(path[i], least(old[i - a], old[i + a]) + rise * (a * a));
            double far = least(least(old[i - b], old[i + b]) + rise * (b * b),
                               least(old[i - c], old[i + c]) + rise * (c * c));
            path[i] = least(near, far);
        }
    }
    FOR(i, 0, n) path[i] = -path[i];
}

/* For one digit: the time since it left its last key and until it is on its next, and where those keys are.
 */
static void keys_around(const Stay *stay, double grid_s, int64_t first, int64_t n, double *since_s,
                        double *until_s, double *last_m, double *next_m, double *sliding) {
    FOR(i, 0, n) {
        double time_s = grid_s * (first + i);
        while (stay[1].arrive_s < time_s) stay++;
        since_s[i] = most(time_s - stay->clear_s, 0), until_s[i] = stay[1].arrive_s - time_s;
        last_m[i] = stay->to_m, next_m[i] = stay[1].from_m;
        if (since_s[i] == 0 && stay->from_m != stay->to_m) {
            double share = (time_s - stay->arrive_s) / (stay->clear_s - stay->arrive_s);
            last_m[i] = next_m[i] = stay->from_m + share * (stay->to_m - stay->from_m), sliding[i] = 1;
        }
    }
}

/* How far something gets from rest. */
static inline double distance_m(double time_s, double acceleration_m_s2, double to_speed_s) {
    double speeding_s = least(time_s, to_speed_s);
    return speeding_s * acceleration_m_s2 * (time_s - speeding_s / 2);
}

/* The lowest and highest that one digit can be, from its four rows of `keys_around`. */
VECTORISED static void own_fences(double *restrict low_m, double *restrict high_m,
                                  const double *restrict around, int64_t n, double speed_m_s,
                                  double acceleration_m_s2) {
    const double *since_s = around, *until_s = around + n, *last_m = around + 2 * n, *next_m = around + 3 * n;
    double to_speed_s = speed_m_s / acceleration_m_s2;
    FOR(i, 0, n) {
        double back_m = distance_m(since_s[i], acceleration_m_s2, to_speed_s);
        double ahead_m = distance_m(until_s[i], acceleration_m_s2, to_speed_s);
        low_m[i] = most(last_m[i] - back_m, next_m[i] - ahead_m);
        high_m[i] = least(last_m[i] + back_m, next_m[i] + ahead_m);
    }
}

/* Tightens every position's fences by those of the five digits from position `thumb` on. */
VECTORISED static void fence_in(double *restrict low_m, double *restrict high_m,
                                const double *restrict own_low_m, const double *restrict own_high_m,
                                int64_t thumb, int64_t positions, const double *most_m, int64_t n) {
    for (int64_t p = 0; p < positions; p++, low_m += n, high_m += n) {
        double under_m[FINGERS], over_m[FINGERS];
        FOR(f, 0, FINGERS)
            under_m[f] = most_m[p * positions + thumb + f], over_m[f] = most_m[(thumb + f) * positions + p];
        FOR(i, 0, n) {
            double low = low_m[i], high = high_m[i];
            FOR(f, 0, FINGERS)
                low = most(low, own_low_m[f * n + i] - under_m[f]),
                high = least(high, own_high_m[f * n + i] + over_m[f]);
            low_m[i] = low, high_m[i] = high;
        }
    }
}

/* A wrist goes with its fingers, and does its fast travelling between notes. The rows begin at this hand's.
 */
VECTORISED static void wrist_path(double *restrict wrist_m, const double *path_m, const double *low_m,
                                  const double *high_m, const double *relaxed_m, const double *on_key,
                                  const double *sliding, const Pace *pace, int64_t n,
                                  double *restrict spare) {
    double *ramp_m = spare, *under_m = spare + n, *over_m = spare + 2 * n, *slow_high_m = spare + 3 * n;
    double *slow_low_m = spare + 4 * n, *old = spare + 5 * n, total_m = 0;
    FOR(i, 0, n) {
        double playing = 0, liked_m = 0;
        FOR(f, 0, FINGERS) playing += on_key[f * n + i];
        FOR(p, 0, PER_HAND) liked_m += path_m[p * n + i] - relaxed_m[p];
        ramp_m[i] = total_m +=
            pace->grid_s * (playing && !sliding[i] ? pace->on_key_wrist_speed_m_s : pace->speed_m_s);
        under_m[i] = liked_m / PER_HAND, over_m[i] = -under_m[i], slow_high_m[i] = high_m[i],
        slow_low_m[i] = -low_m[i];
    }
    FOR(row, 0, 4) under_slopes(under_m + row * n, ramp_m, n, old);
    FOR(i, 0, n) {
        double slow_m = fenced((under_m[i] - over_m[i]) / 2, -slow_low_m[i], slow_high_m[i]);
        wrist_m[i] = fenced(slow_m, low_m[i], high_m[i]);
    }
}

/* The lowest and highest that position p can be, given the wrists. With one hand, both rows are its wrist's.
 */
VECTORISED static void allowed_by_wrists(double *restrict low_m, double *restrict high_m,
                                         const double *wrists_m, int64_t p, int64_t positions,
                                         const double *most_m, int64_t n) {
    int64_t other = positions - PER_HAND;
    const double *left_m = wrists_m, *right_m = wrists_m + other / PER_HAND * n;
    FOR(i, 0, n)
        low_m[i] = most(left_m[i] - most_m[p * positions], right_m[i] - most_m[p * positions + other]);
    FOR(i, 0, n) high_m[i] = least(left_m[i] + most_m[p], right_m[i] + most_m[other * positions + p]);
}

/* Slows one hand's fingertips, measured from its wrist, to a finger's speed over the instants `from` to `to`.
 */
VECTORISED static void ease(double *restrict eased_m, const double *tips_m, const double *on_key,
                            const double *most_m, int64_t positions, double step_m, int64_t from, int64_t to,
                            int64_t n, double *restrict spare) {
    int64_t first = from - SLOPE_MARGIN, count = to + SLOPE_MARGIN - first;
    double *ramp_m = spare, *old = spare + n, *under_m = spare + 2 * n, *over_m = spare + 3 * n;
    double *highs_m = spare + 4 * n, *lows_m = highs_m + FINGERS * n;
    FOR(i, 0, count) ramp_m[i] = step_m * i;
    FOR(f, 0, FINGERS) {
        FOR(i, 0, count)
            highs_m[f * n + i] = on_key[f * n + first + i] ? tips_m[f * n + first + i] : INFINITY;
        FOR(i, 0, count)
            lows_m[f * n + i] = on_key[f * n + first + i] ? -tips_m[f * n + first + i] : INFINITY;
        under_slopes(highs_m + f * n, ramp_m, count, old), under_slopes(lows_m + f * n, ramp_m, count, old);
    }
    FOR(f, 0, FINGERS) {
        const double *tip_m = tips_m + f * n + first;
        FOR(i, 0, count) under_m[i] = tip_m[i], over_m[i] = -tip_m[i];
        under_slopes(under_m, ramp_m, count, old), under_slopes(over_m, ramp_m, count, old);
        FOR(i, SLOPE_MARGIN, count - SLOPE_MARGIN) {
            double low_m = -INFINITY, high_m = INFINITY;
            FOR(g, 0, FINGERS) {
                high_m = least(high_m, highs_m[g * n + i] + most_m[g * positions + f]);
                low_m = most(low_m, -lows_m[g * n + i] - most_m[f * positions + g]);
            }
            /* The fences cross where no gentle path exists, and there the quick one is kept as far as it must
             * be. */
            double between_m = clipped(tip_m[i], least(low_m, high_m), most(low_m, high_m));
            double gentle_m =
                clipped((under_m[i] - over_m[i]) / 2, least(low_m, between_m), most(high_m, between_m));
            eased_m[f * n + first + i] = on_key[f * n + first + i] ? tip_m[i] : gentle_m;
        }
    }
}

/* Eases each stretch of one hand's `path_m` that is near a step too steep for a finger. */
VECTORISED static void spread(double *restrict path_m, const double *on_key, const double *most_m,
                              int64_t positions, double step_m, int64_t n, double *restrict tips_m,
                              double *restrict spare) {
    double *eased_m = path_m + n, *steepest_m = tips_m + FINGERS * n;
    memset(steepest_m, 0, n * sizeof(double));
    FOR(f, 0, FINGERS) {
        FOR(i, 0, n) tips_m[f * n + i] = eased_m[f * n + i] -= path_m[i];
        FOR(i, 1, n) steepest_m[i] = most(steepest_m[i], fabs(tips_m[f * n + i] - tips_m[f * n + i - 1]));
    }
    FOR(i, 0, n) {
        if (steepest_m[i] <= step_m) continue;
        int64_t from = most(i - SLOPE_MARGIN, SLOPE_MARGIN), last = i;
        for (; i < n && i <= last + 2 * SLOPE_MARGIN; i++) last = steepest_m[i] > step_m ? i : last;
        int64_t to = least(last + SLOPE_MARGIN + 1, n - SLOPE_MARGIN);
        if (from < to) ease(eased_m, tips_m, on_key, most_m, positions, step_m, from, to, n, spare);
        i--;
    }
    FOR(f, 0, FINGERS)
        FOR(i, 0, n) eased_m[f * n + i] += path_m[i];
}

/* `path_m` is `[position, instant]`: the easy path going in, and the glide coming out. Its first instant is
 * `first` on the grid. Digit d's stays begin at `stays[first_stay[d]]`, before that instant. */
VECTORISED int glide(double *restrict path_m, int64_t positions, int64_t first, int64_t n, const Stay *stays,
                     const int64_t *first_stay, const double *most_m, const double *relaxed_m,
                     const double *lowest_m, const double *highest_m, const Pace *pace, int64_t roll) {
    int64_t hands = positions / PER_HAND, rows = positions * n;
    double *low_m = malloc((4 * MOST_POSITIONS + MOST_DIGITS + 6 + SPARE_ROWS) * n * sizeof(double));
    if (!low_m) return 1;
    double *high_m = low_m + rows, *easy_low_m = high_m + rows, *easy_high_m = easy_low_m + rows;
    double *on_key = easy_high_m + rows, *sliding = on_key + MOST_DIGITS * n, *wanted_m = sliding + 2 * n;
    double *wrists_m = wanted_m + 2 * n, *spare = wrists_m + 2 * n;

    memset(sliding, 0, 2 * n * sizeof(double));
    FOR(p, 0, positions)
        FOR(i, p * n, p * n + n)
            low_m[i] = easy_low_m[i] = lowest_m[p], high_m[i] = easy_high_m[i] = highest_m[p];
    FOR(hand, 0, hands) {
        /* Four sets of five rows: each digit's own low and high fences, and then its easy ones. */
        double *own_m = spare + 4 * n, *easy_m = own_m + 2 * FINGERS * n;
        FOR(f, 0, FINGERS) {
            int64_t digit = hand * FINGERS + f, low = f * n, high = (FINGERS + f) * n;
            keys_around(stays + first_stay[digit], pace->grid_s, first, n, spare, spare + n, spare + 2 * n,
                        spare + 3 * n, sliding + hand * n);
            FOR(i, 0, n) on_key[digit * n + i] = spare[i] == 0;
            own_fences(own_m + low, own_m + high, spare, n, pace->speed_m_s, pace->acceleration_m_s2);
            own_fences(easy_m + low, easy_m + high, spare, n, pace->easy_speed_m_s,
                       pace->easy_acceleration_m_s2);
        }
        fence_in(low_m, high_m, own_m, own_m + FINGERS * n, hand * PER_HAND + 1, positions, most_m, n);
        fence_in(easy_low_m, easy_high_m, easy_m, easy_m + FINGERS * n, hand * PER_HAND + 1, positions,
                 most_m, n);
    }
    FOR(i, 0, rows)
        path_m[i] = clipped(fenced(path_m[i], easy_low_m[i], easy_high_m[i]), low_m[i], high_m[i]);

    FOR(hand, 0, hands) {
        int64_t at = hand * PER_HAND * n;
        wrist_path(wanted_m + hand * n, path_m + at, low_m + at, high_m + at, relaxed_m + hand * PER_HAND,
                   on_key + hand * FINGERS * n, sliding + hand * n, pace, n, spare);
    }
    /* Where two hands would like the same room, each gives half. */
    FOR(hand, 0, hands) {
        allowed_by_wrists(low_m, high_m, wanted_m, hand * PER_HAND, positions, most_m, n);
        FOR(i, 0, n) wrists_m[hand * n + i] = (low_m[i] + high_m[i]) / 2;
    }
    double rise_m = pace->acceleration_m_s2 * pace->grid_s * pace->grid_s / 2;
    FOR(p, 0, positions) {
        double *row_m = path_m + p * n;
        allowed_by_wrists(low_m, high_m, wrists_m, p, positions, most_m, n);
        FOR(i, 0, n) row_m[i] = fenced(row_m[i], low_m[i], high_m[i]);
        flip_under_parabolas(row_m, n, rise_m, roll, spare);
        flip_under_parabolas(row_m, n, rise_m / 2, 2 * roll, spare);
        flip_under_parabolas(row_m, n, rise_m, roll, spare);
        FOR(i, 0, n) row_m[i] = -row_m[i];
    }
    FOR(hand, 0, hands) {
        int64_t thumb = hand * PER_HAND + 1;
        spread(path_m + hand * PER_HAND * n, on_key + hand * FINGERS * n, most_m + thumb * positions + thumb,
               positions, pace->finger_speed_m_s * pace->grid_s, n, low_m, spare);
    }
    free(low_m);
    return 0;
}
