/* One finger's joint angles at each step: its stroke, its sideways path, and the inverse kinematics of
 * motion/hand_kinematics.py. choreography.py owns the arrays. */

#include "common.h"

/* The constants of models/hand_dimensions.py. `ahead_m` is from the finger's base to its tip, along the keys.
 * `pivot_x_m` is the keys' pivot, moved back as far as this finger plays behind the others. */
typedef struct {
    double ahead_m, base_across_m, base_z_m, first_m, second_m, tip_forward_m, tip_drop_m;
    double tip_pitch_rad, heading_share, pivot_x_m, full_travel_rad, pad_z_m, y_per_across;
} Finger;

/* As atan2, to 3e-10 rad, by Chebyshev interpolation. The C library's cannot be vectorised. */
static inline double bearing(double aside, double along) {
    static const double TERMS[] = {0.001057607175, -0.007030668150, 0.021912943039, -0.043928407362,
                                   0.066852812727, -0.087850431706, 0.110507712442, -0.142785760195,
                                   0.199995580999, -0.333333224889, 0.999999999554};
    double y = fabs(aside), x = fabs(along), ratio = least(x, y) / most(x, y), square = ratio * ratio;
    double even = TERMS[0], odd = 0; /* Two chains, so that neither waits for the other. */
    FOR(k, 1, 6)
        even = even * (square * square) + TERMS[2 * k], odd = odd * (square * square) + TERMS[2 * k - 1];
    double sum = even + square * odd;
    double angle = y > x ? M_PI_2 - ratio * sum : ratio * sum;
    return copysign(along < 0 ? M_PI - angle : angle, aside);
}

/* Base and elbow angle, both counted towards `aside_m`. */
static inline void two_links(double along_m, double aside_m, double first_m, double second_m, double *base,
                             double *elbow) {
    double squares = along_m * along_m + aside_m * aside_m - first_m * first_m - second_m * second_m;
    double cosine = clipped(squares * (0.5 / (first_m * second_m)), -1, 1), sine = sqrt(1 - cosine * cosine);
    double x_m = first_m + second_m * cosine, y_m = second_m * sine;
    *base = bearing(aside_m * x_m - along_m * y_m, along_m * x_m + aside_m * y_m);
    *elbow = bearing(sine, cosine);
}

/* The first `n` of `angles`, which is `[joint, steps]`. The tip is `across_m` from the wrist, and `up_m`
 * above it. */
VECTORISED static void finger_angles(double *restrict angles, int64_t steps, const double *restrict across_m,
                                     const double *restrict up_m, int64_t n, const Finger *dimensions) {
    Finger f = *dimensions;
    FOR(i, 0, n) angles[i] = f.y_per_across * bearing(across_m[i] - f.base_across_m, f.ahead_m);
    double *restrict mcp = angles + steps, *restrict pip = angles + 2 * steps;
    FOR(i, 0, n) {
        double aside_m = across_m[i] - f.base_across_m,
               out_m = sqrt(f.ahead_m * f.ahead_m + aside_m * aside_m);
        two_links(out_m - f.tip_forward_m, -up_m[i] - f.tip_drop_m, f.first_m, f.second_m, &mcp[i], &pip[i]);
    }
    FOR(i, 0, n) angles[3 * steps + i] = f.tip_pitch_rad - mcp[i] - pip[i];
}

VECTORISED static void thumb_angles(double *restrict angles, int64_t steps, const double *restrict across_m,
                                    const double *restrict up_m, int64_t n, const Finger *dimensions) {
    Finger f = *dimensions;
    double *restrict spread = angles + steps, *restrict mcp = angles + 2 * steps,
                     *restrict last = angles + 3 * steps;
    FOR(i, 0, n) {
        double down_m = f.base_z_m - up_m[i], drop_m = f.tip_drop_m;
        double in_plane_m = spread[i] = sqrt(f.ahead_m * f.ahead_m + down_m * down_m - drop_m * drop_m);
        angles[i] =
            bearing(down_m * in_plane_m - f.ahead_m * drop_m, f.ahead_m * in_plane_m + down_m * drop_m);
    }
    FOR(i, 0, n) last[i] = f.heading_share * bearing(across_m[i] - f.base_across_m, spread[i]);
    FOR(i, 0, n) {
        /* The heading is small, so a few terms give its sine and cosine. */
        double heading = last[i], square = heading * heading;
        double sine = heading * (1 + square * (-1. / 6 + square * (1. / 120 - square * (1. / 5040))));
        double cosine = 1 + square * (-1. / 2 + square * (1. / 24 - square * (1. / 720)));
        two_links(spread[i] - f.tip_forward_m * cosine,
                  across_m[i] - f.base_across_m - f.tip_forward_m * sine, f.first_m, f.second_m, &spread[i],
                  &mcp[i]);
        last[i] = heading - spread[i] - mcp[i];
    }
}

/* Samples a path of straight lines at `n` steps from `first`. `corners` is `[corner, (time, value)]`, with
 * one corner before every step and one after. */
VECTORISED int sample(double *restrict path, int64_t first, int64_t n, double step_s,
                      const double *restrict corners) {
    for (int64_t i = 0; i < n; corners += 2) {
        int64_t end = least(ceil(corners[2] / step_s) - first, n);
        if (end <= i) continue;
        double slope = (corners[3] - corners[1]) / (corners[2] - corners[0]), origin = first;
        for (int k = i; k < end; k++) path[k] = corners[1] + slope * (step_s * (origin + k) - corners[0]);
        i = end;
    }
    return 0;
}

/* Spreads each change of speed over three steps. */
static inline double softened(const double *path) { return (path[-1] + path[1]) / 4 + path[0] / 2; }

static inline int is_still(const double *across_m, const double *up_m, int64_t step, int64_t since) {
    return fabs(across_m[step] - across_m[since]) + fabs(up_m[step] - up_m[since]) < 1e-13;
}

/* One finger's `angles`, `[joint, step]`, for `n` steps from `first`. `depth_m` and the two rows of `spare`
 * have one more step at each end. `heights` and `travels` are corners for `sample`. */
VECTORISED int move_finger(double *angles, int64_t first, int64_t n, double step_s, const double *heights,
                           const double *travels, const double *depth_m, const double *wrist_m,
                           const double *tip_m, const Finger *dimensions, int64_t is_thumb,
                           double *restrict spare) {
    Finger f = *dimensions;
    double *height_m = spare, *travel = spare + n + 2, *up_m = travel, *across_m = height_m;
    sample(height_m, first - 1, n + 2, step_s, heights), sample(travel, first - 1, n + 2, step_s, travels);
    FOR(i, 0, n + 2) height_m[i] -= travel[i] * f.full_travel_rad * (f.pivot_x_m - depth_m[i]);
    FOR(i, 0, n) up_m[i] = softened(height_m + i + 1) + f.pad_z_m;
    FOR(i, 0, n) across_m[i] = (wrist_m[i] - tip_m[i]) * f.y_per_across;
    /* For most of the time a finger is still in its hand, and keeps the angles that it has. */
    for (int64_t from = 0, to; from < n; from = to) {
        for (to = from + 1; to < n && !is_still(across_m, up_m, to, to - 1);) to++;
        if (is_thumb)
            thumb_angles(angles + from, n, across_m + from, up_m + from, to - from, dimensions);
        else
            finger_angles(angles + from, n, across_m + from, up_m + from, to - from, dimensions);
        int64_t last = to - 1;
        while (to < n && is_still(across_m, up_m, to, last)) to++;
        FOR(joint, 0, 4) {
            double angle = angles[joint * n + last];
            FOR(i, last + 1, to) angles[joint * n + i] = angle;
        }
    }
    return 0;
}

/* Each row of `coarse`, of length `n`, as straight lines at half its spacing, `softened`: 2n - 3 points. */
VECTORISED int refine(double *restrict fine, const double *restrict coarse, int64_t rows, int64_t n) {
    for (; rows--; fine += 2 * n - 3, coarse += n) {
        FOR(i, 0, n - 2) {
            fine[2 * i] = (coarse[i] + coarse[i + 1]) / 2;
            fine[2 * i + 1] = (coarse[i] + coarse[i + 2]) / 8 + 0.75 * coarse[i + 1];
        }
        fine[2 * n - 4] = (coarse[n - 2] + coarse[n - 1]) / 2;
    }
    return 0;
}
