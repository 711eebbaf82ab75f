package record

import (
	"cmp"
	"slices"

	"gobench/internal/base/ordered"
)

// Description says how to read a result, so that a reader need not know its benchmark.
type Description struct {
	// Headline names the metric that stands for the result.
	Headline string `json:"headline,omitempty"`
	// HeadlineOrder counts the benchmark's metrics that matter more, and that this result lacks.
	HeadlineOrder int `json:"headline_order,omitempty"`
	// Axes name the parameters that tell the result from the others of its point.
	Axes []string `json:"axes,omitempty"`
	// MainCase names the case that stands for the whole run. Without it, any case may.
	MainCase string `json:"main_case,omitempty"`
	Plot     Plot   `json:"plot,omitempty"`
	GPUs     *GPUs  `json:"gpus,omitempty"`
	// RateOfOne says that the rates are those of one rank or one pair. Otherwise they are of all ranks together.
	RateOfOne bool `json:"rate_of_one,omitempty"`
}

// Plot is a kind of chart. Without one, results make curves along an axis that is a number.
type Plot string

// The special charts.
const (
	// RowPlot is for results whose axes only number them, so that a curve would mean nothing.
	RowPlot Plot = "rows"
	// RooflinePlot takes the case "peak" as the flat roof, "sweep" as marks by intensity, and the bandwidth
	// of any other case as a sloping roof.
	RooflinePlot Plot = "roofline"
	// MatrixPlot is for results that are the cells of a matrix for each case. The first axis gives the row, and the
	// second the column. MatrixOf joins them.
	MatrixPlot Plot = "matrix"
)

// GPUs are those that measured a result. If they differ, Model and Driver list each value.
type GPUs struct {
	Model  string `json:"model"`
	Driver string `json:"driver"`
	Count  int    `json:"count"`
}

// The keys of Info from which Describe takes the GPUs.
const (
	InfoGPU       = "gpu"
	InfoGPUDriver = "gpu_driver"
	InfoGPUCount  = "gpu_count"
)

// SizeParam is the parameter that holds a row's size in bytes, in any benchmark that has one.
const SizeParam = "size"

// Describe sets the Description from what the benchmark declares. Its metrics are in order of importance.
func (res *Result) Describe(metrics, axes []string, mainCase string, plot Plot) {
	res.Description = Description{MainCase: mainCase, Plot: plot}
	for order, name := range metrics {
		if _, ok := res.Metrics[name]; ok {
			res.Headline, res.HeadlineOrder = name, order
			break
		}
	}
	for _, name := range axes {
		if _, ok := res.Params[name]; ok {
			res.Axes = append(res.Axes, name)
		}
	}
	if model := res.Info[InfoGPU].String(); model != "" {
		res.GPUs = &GPUs{model, res.Info[InfoGPUDriver].String(), int(res.Info[InfoGPUCount].Int())}
	}
}

// Axes returns the size and the axes of all results, in the order in which a table shows them.
func (r *Record) Axes() []string {
	names := []string{SizeParam}
	for i := range r.Results {
		names = append(names, r.Results[i].Axes...)
	}
	names = ordered.Unique(names)
	// Stored records keep the order of their columns. Newer axes follow those.
	place := func(name string) int { return cmp.Or(slices.Index(format1Axes, name)+1, len(format1Axes)+1) }
	slices.SortStableFunc(names, func(a, b string) int { return place(a) - place(b) })
	return names
}
