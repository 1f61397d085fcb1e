package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A curve is the count of findings over time. Its positions are percentages, from the top left.
type curve struct {
	Points        string
	Times, Counts []tick
	// Last is when the last finding came.
	Last tick
}

type tick struct {
	At    float64
	Label string
}

func (s Summary) curve() (c curve) {
	var times []float64
	for _, f := range s.Findings {
		times = append(times, f.FoundAt)
	}
	slices.Sort(times)
	last := slices.Max(append(times, 0))
	end := max(s.Seconds, last, 1)
	unit, name := 1.0, "s"
	if end >= 3*3600 {
		unit, name = 3600, "h"
	} else if end >= 3*60 {
		unit, name = 60, "min"
	}
	x := func(at float64) float64 { return math.Round(1e4*at/end) / 100 }
	for at, step := 0.0, tickStep(end/unit); at*unit <= end; at += step {
		c.Times = append(c.Times, tick{x(at * unit), fmt.Sprint(at, " ", name)})
	}
	step := tickStep(float64(len(times)))
	top := step * max(1, math.Ceil(float64(len(times))/step))
	y := func(count int) float64 { return 100 - math.Round(1e4*float64(count)/top)/100 }
	for count := 0; count <= int(top); count += int(step) {
		c.Counts = append(c.Counts, tick{y(count), grouped(count)})
	}
	points := []string{"0,100"}
	for i, at := range times {
		points = append(points, fmt.Sprintf("%.2f,%.2f %.2[1]f,%.2[3]f", x(at), y(i), y(i+1)))
	}
	c.Points = strings.Join(append(points, fmt.Sprintf("100,%.2f", y(len(times)))), " ")
	c.Last = tick{x(last), duration(last)}
	return c
}

// tickStep returns the least of 1, 2, 5, 10, 20 and so on that covers a span in five steps.
func tickStep(span float64) float64 {
	for decade := 1.0; ; decade *= 10 {
		for _, step := range []float64{decade, 2 * decade, 5 * decade} {
			if 5*step >= span {
				return step
			}
		}
	}
}

// duration returns a time in its two largest units.
func duration(seconds float64) string {
	switch whole := int(math.Round(seconds)); {
	case whole < 60:
		return fmt.Sprintf("%d s", whole)
	case whole < 3600:
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", whole/60, whole%60), " 0 s")
	default:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", whole/3600, whole%3600/60), " 0 min")
	}
}
