package main

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const plotWidth, plotHeight = 7 * vg.Inch, 4.5 * vg.Inch

var (
	ourColor   = color.RGBA{213, 40, 0, 255}
	peerColors = []color.RGBA{{0, 114, 178, 255}, {0, 158, 115, 255}, {110, 110, 110, 255}, {86, 180, 233, 255}, {140, 100, 180, 255}, {170, 150, 40, 255}}
)

// plot draws time against size. It returns nil if no figure has a size, since a log axis has no 0.
func (c *contest) plot(name string, points []point, line float64) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text = fmt.Sprintf("%s, %d ranks (lower is better)", name, c.ranks)
	p.X.Label.Text, p.Y.Label.Text = "message size", "time per operation"
	p.X.Scale, p.Y.Scale = plot.LogScale{}, plot.LogScale{}
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(sizeTicks), plot.TickerFunc(timeTicks)
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.ThumbnailWidth = true, true, 8, 30
	p.Legend.Padding, p.Title.Padding, p.X.Label.Padding, p.Y.Label.Padding = 3, 6, 4, 8
	for _, style := range []*text.Style{&p.Title.TextStyle, &p.Legend.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font.Variant = "Sans"
	}
	p.Legend.TextStyle.Font.Size = 10
	p.Y.Tick.Length = 0 // a viewer's wider font would run into the marks
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{230}, color.Gray{230}
	p.Add(grid)

	var curves []plot.Plotter
	for i, e := range c.entrants {
		var xys plotter.XYs
		for _, at := range points {
			if ns := e.figure(at, line); ns > 0 && at.bytes > 0 {
				xys = append(xys, plotter.XY{X: float64(at.bytes), Y: ns})
			}
		}
		if len(xys) == 0 {
			continue
		}
		curve, marks, err := plotter.NewLinePoints(xys)
		if err != nil {
			return nil, err
		}
		curve.Color, curve.Width, marks.Shape, marks.Radius = ourColor, 2.8, draw.CircleGlyph{}, 3.5
		if i > 0 {
			curve.Color, curve.Width, marks.Shape, marks.Radius = peerColors[(i-1)%len(peerColors)], 1, plotutil.Shape(i-1), 2.5
		}
		marks.Color = curve.Color
		p.Legend.Add(e.name, curve, marks)
		curves = append(curves, marks, curve)
	}
	if len(curves) == 0 {
		return nil, nil
	}
	slices.Reverse(curves) // ours on top
	p.Add(curves...)
	p.X.Min, p.X.Max = p.X.Min/1.5, p.X.Max*1.5
	p.Y.Min, p.Y.Max = p.Y.Min/1.6, p.Y.Max*2
	return p, nil
}

func sizeTicks(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	first, last := int(math.Ceil(math.Log2(low))), int(math.Log2(high))
	for power := first; power <= last; power++ {
		tick := plot.Tick{Value: math.Ldexp(1, power)}
		if (power-first)%((last-first)/10+1) == 0 {
			tick.Label = fmt.Sprint(1<<(power%10), " ", []string{"B", "KiB", "MiB", "GiB"}[power/10])
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

func timeTicks(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	for power := 0; math.Pow10(power) <= high; power++ {
		unit := min(power/3, 3)
		for _, step := range []float64{1, 2, 5} {
			if ns := step * math.Pow10(power); low <= ns && ns <= high {
				ticks = append(ticks, plot.Tick{Value: ns, Label: fmt.Sprint(ns/math.Pow10(3*unit), " ", []string{"ns", "µs", "ms", "s"}[unit], "\u00a0\u00a0")})
			}
		}
	}
	return ticks
}
