package gather

import (
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
)

func tableOf(row *record.Result) bench.Table {
	if row.Params[gpu.Backend.Name].String() == gpu.CUDA {
		return bench.Table{Head: printGPUHead, Row: printGPURow}
	}
	return bench.Table{Head: printSweepHead, Row: printSweepRow}
}

// byBackend prints results with the table of the back end that made them, which has no foot.
var byBackend = bench.Table{
	Head: func(s *bench.Sheet, first *record.Result) { tableOf(first).Head(s, first) },
	Row:  func(s *bench.Sheet, row *record.Result) { tableOf(row).Row(s, row) },
}

// heading is what the second line of every table draws on.
type heading struct {
	isa, layout string
	gigahertz   float64
}

func headingOf(row *record.Result) heading {
	return heading{
		isa:       strings.TrimSuffix(row.Variant, "-hw"),
		layout:    map[string]string{"aos": "AoS", "soa": "SoA"}[row.Params[arrange.Name].String()],
		gigahertz: row.Info["frequency"].Float() / 1e9,
	}
}

func printColumns(s *bench.Sheet, names ...string) {
	for i, name := range names {
		s.Printf("%s%14s", ","[:min(i, 1)], name)
	}
	s.Printf("\n")
}

func printVerdict(s *bench.Sheet, row *record.Result) {
	if !row.Valid {
		s.Printf("Test failed!\n")
	}
}

func printSweepHead(s *bench.Sheet, first *record.Result) {
	h, info, step := headingOf(first), first.Info, first.Params[stride.Name]
	if info["dims"].Int() == 1 {
		s.Printf("ISA,Stride (elems),Frequency (GHz),Cache Line Size (B),Vector Width (elems),Cache Lines/Gather\n")
		s.Printf("%s,%s,%f,%s,%s,%s\n\n", h.isa, step, h.gigahertz, info["line"], info["vector_width"], info["lines_per_gather"])
		printColumns(s, "N", "Size(kB)", "tot. time", "time/LUP(ms)", "cy/gather", "cy/elem")
		return
	}
	s.Printf("ISA,Layout,Stride,Dims,Frequency (GHz),Cache Line Size (B),Vector Width (e),Cache Lines/Gather\n")
	s.Printf("%s,%s,%s,%s,%f,%s,%s,%s\n\n", h.isa, h.layout, step, info["dims"], h.gigahertz, info["line"], info["vector_width"], info["lines_per_gather"])
	printColumns(s, "N", "Size(kB)", "cut CLs", "tot. time", "time/LUP(ms)", "cy/it", "cy/gather", "cy/elem")
}

func printSweepRow(s *bench.Sheet, row *record.Result) {
	printVerdict(s, row)
	n, md, perGather := row.Params["elements"], row.Info["dims"].Int() > 1, row.Metrics[cyclesPerGather.Name].Value
	s.Printf("%14d,%14.2f,", n.Int(), row.Info["bytes"].Float()/1000)
	if md {
		s.Printf("%14d,", row.Info["cut_lines"].Int())
	}
	s.Printf("%14.10f,%14.12f,", row.Info["total_time"].Float(), 1e3*row.Metrics[bench.Time.Name].Value/n.Float())
	if md {
		s.Printf("%14.6f,", perGather*row.Info["gathered_dims"].Float())
	}
	s.Printf("%14.6f,%14.6f\n", perGather, row.Metrics[cyclesPerElement.Name].Value)
}

func printTraceHead(s *bench.Sheet, first *record.Result) {
	h, info := headingOf(first), first.Info
	s.Printf("ISA,Layout,Dims,Frequency (GHz),Cache Line Size (B),Vector Width (e)\n")
	s.Printf("%s,%s,%s,%f,%s,%s\n\n", h.isa, h.layout, info["dims"], h.gigahertz, info["line"], info["vector_width"])
	printColumns(s, "tot. time(s)", "time/step(ms)", "time/iter(us)", "cy/it", "cy/gather", "cy/elem")
}

func printTraceRow(s *bench.Sheet, row *record.Result) {
	step, perGather := row.Metrics[bench.Time.Name], row.Metrics[cyclesPerGather.Name].Value
	total := step.Mean * float64(step.N)
	s.Printf("%14.6f,%14.6f,%14.6f,%14.6f,%14.6f,%14.6f\n", total, 1e3*step.Mean, 1e6*total/row.Metrics[vectorIterations.Name].Value,
		perGather*row.Info["gathered_dims"].Float(), perGather, row.Metrics[cyclesPerElement.Name].Value)
	printVerdict(s, row)
}
