/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/diff/spread.h"

#include <math.h>
#include <stdlib.h>

static int lowest_first(const void *left, const void *right)
{
	return wr_compare(*(const uint64_t *)left, *(const uint64_t *)right);
}

struct wr_series wr_series_of(uint64_t *values, size_t count)
{
	qsort(values, count, sizeof(*values), lowest_first);
	return (struct wr_series){ values, count };
}

struct wr_spread wr_spread_of(struct wr_series series)
{
	const uint64_t lower = series.values[(series.count - 1) / 2];
	const uint64_t upper = series.values[series.count / 2];

	return (struct wr_spread){ series.values[0], lower + (upper - lower) / 2,
				   series.values[series.count - 1] };
}

/** The chance that Student's t is above a value. Whole degrees of freedom make it a finite sum. */
static double chance_above(double t, size_t freedom)
{
	const double angle = atan(t / sqrt((double)freedom)), cosine = cos(angle);
	const bool is_odd = freedom % 2;
	double term = is_odd ? cosine : 1, sum = 0;

	for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return 0.5 - (is_odd ? (angle + sin(angle) * sum) / M_PI : sin(angle) * sum / 2);
}

struct moments {
	/** The mean, and the sum of the squared distances from it. */
	double mean, squares;
};

static struct moments moments_of(struct wr_series series)
{
	struct moments moments = { 0 };

	for (size_t i = 0; i < series.count; i++)
		moments.mean += (double)series.values[i];
	moments.mean /= (double)series.count;
	for (size_t i = 0; i < series.count; i++)
		moments.squares += pow((double)series.values[i] - moments.mean, 2);
	return moments;
}

/** This is a one-sided t-test, with one variance pooled from both sides. */
double wr_chance_of_growth(struct wr_series before, struct wr_series after)
{
	const struct moments from = moments_of(before), to = moments_of(after);
	const size_t freedom = before.count + after.count - 2;

	if (to.mean <= from.mean)
		return 1;

	// Noise grows with the figure, so a large regression would hide in its own spread. That
	// spread is scaled back to the level before, though by half at most, so that a chain which
	// comes and goes still counts as noisy. One run before gives no level that can be trusted.
	const double scale = before.count > 1 ? fmax(from.mean / to.mean, 0.5) : 1;
	const double variance = (from.squares + to.squares * scale * scale) / (double)freedom;
	const double error = sqrt(variance / (double)before.count + variance / (double)after.count);

	return error > 0 ? chance_above((to.mean - from.mean) / error, freedom) : 0;
}
