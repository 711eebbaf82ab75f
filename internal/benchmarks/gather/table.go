package gather

import (
	"strings"

	"gobench/internal/bench"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
)

func onGPU(row *record.Result) bool { return row.Params[gpu.Backend.Name].String() == gpu.CUDA }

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
	if onGPU(first) {
		printGPUHead(s, first)
		return
	}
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
	if onGPU(row) {
		printGPURow(s, row)
		return
	}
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

func printGPUHead(s *bench.Sheet, first *record.Result) {
	h, info, precision := headingOf(first), first.Info, "DP"
	if first.Params[single.Name].Bool() {
		precision = "SP"
	}
	if info["dims"].Int() == 1 {
		h.layout = "-"
	}
	s.Printf("Device,%s\nSM count,%s\n", info["gpu"], info["gpu_multiprocessors"])
	s.Printf("Driver,%s\nPeak GB/s,%.2f\n\n", info["gpu_driver"], info["peak_bandwidth"].Float()/1e9)
	s.Printf("Dtype,Dims,Layout,Stride,Frequency (GHz),Cache Line Size (B)\n")
	s.Printf("%s,%s,%s,%s,%.6g,%d\n\n", precision, info["dims"], h.layout, first.Params[stride.Name], h.gigahertz, segment)
	printColumns(s, "N", "Size(kB)", "segs/warp", "time(s)", "time/elem(ns)", "GB/s", "cy/elem")
}

func printGPURow(s *bench.Sheet, row *record.Result) {
	if row.Valid && row.Params[sayPassed.Name].Bool() {
		s.Printf("Test passed!\n")
	}
	n, seconds := row.Params["elements"], row.Metrics[bench.Time.Name].Value
	s.Printf("%14d,%14.2f,%14.3f,%14.9f,%14.4f,%14.2f,%14.4f\n", n.Int(), row.Info["bytes"].Float()/1000, row.Info["segments_per_warp"].Float(),
		seconds, 1e9*seconds/n.Float(), row.Metrics[bench.Bandwidth.Name].Value/1e9, row.Metrics[cyclesPerItem.Name].Value)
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
