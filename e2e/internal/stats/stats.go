// Package stats summarises the samples of the soak and the benchmark.
package stats

import (
	"math"
	"slices"
)

// Quantile returns the value below which the fraction q of the samples lies,
// interpolating between neighbours. It is NaN if there are none.
func Quantile(samples []float64, q float64) float64 {
	if len(samples) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(samples))
	whole, part := math.Modf(q * float64(len(sorted)-1))
	low, high := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	return low + part*(high-low)
}

// Median is the middle of the samples.
func Median(samples []float64) float64 { return Quantile(samples, 0.5) }

// Growth is the median of a series' last quarter less that of its first, so a
// spike is no growth. A series of fewer than four has none.
func Growth(series []float64) float64 {
	quarter := len(series) / 4
	if quarter == 0 {
		return 0
	}
	return Median(series[len(series)-quarter:]) - Median(series[:quarter])
}
