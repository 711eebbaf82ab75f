package doctor

import (
	"fmt"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/measure/gpu"
	"gobench/internal/results/record"
)

// gpus describes each GPU that rank 0 can see, or says why there is none. A node without one is not
// at fault, so the only error is that of a GPU that copies wrongly.
func gpus(r *measure.Run, p *measure.Placement) (found []record.Values, wrong error) {
	r.Phase("trying the GPUs")
	driver, err := gpu.Driver()
	if err != nil {
		return []record.Values{{"problem": record.Text(err.Error())}}, nil
	}
	for ordinal := range driver.GPUs {
		info := record.Values{}
		d, err := gpu.Use(r, ordinal, p)
		if err == nil {
			info, err = tryCopy(r, d)
		}
		info["ordinal"], info["path"] = record.Int(ordinal), record.Text(driver.Path)
		if err != nil {
			info["problem"] = record.Text(err.Error())
		}
		if err != nil && fault.Code(err) == fault.Invalid {
			wrong = fmt.Errorf("GPU %d: %w", ordinal, err)
		}
		found = append(found, info)
	}
	return found, wrong
}

// tryCopy shows that the kernels run, and what share of its peak the memory reaches in a short copy.
func tryCopy(r *measure.Run, d *gpu.Device) (record.Values, error) {
	defer d.Release()
	bytes := 2 * measure.CacheMultiple * max(d.L2, 1<<20) &^ 7
	arrays, err := d.Take("no copy was tried", bytes, bytes)
	if err != nil {
		return d.Info, err
	}
	values := gpu.Distinct(0)
	d.Fill(arrays[1], bytes/8, values)
	c := gpu.Copy{To: gpu.Buffer{Array: arrays[0]}, From: gpu.Buffer{Array: arrays[1]}, Words: bytes / 8, Values: values}
	plan := measure.Plan{Rule: measure.SlowestRank, Count: 10}
	res := r.Alone().MeasureInTurns(plan, d.CopySeries("a copy", c, plan.Count))[0]
	if !res.Valid {
		return d.Info, fault.With(fault.Invalid, fmt.Errorf("data check failed: after a copy, %s", res.Error))
	}
	rate := res.Metrics[bench.Bandwidth.Name].Value
	info := d.Reached(rate)
	info["copy_bandwidth"] = record.Float(rate)
	return info, nil
}

func printGPU(s *bench.Sheet, info record.Values) {
	label := "CUDA"
	if gpu.Ran(info) {
		line(s, "GPU "+info["ordinal"].String(), gpu.Model(info))
		line(s, "", fmt.Sprintf("at %s; driver %s, %s", info["gpu_bus_ids"], info["gpu_driver"], info["path"]))
		rates := fmt.Sprintf("peak memory bandwidth %.0f MB/s", info["peak_bandwidth"].Float()/1e6)
		if rate := info["copy_bandwidth"].Float(); rate > 0 {
			rates += fmt.Sprintf("; a short copy reached %.0f MB/s, or %s", rate/1e6, gpu.Share(info))
		}
		line(s, "", rates)
		label = ""
	}
	if problem := info["problem"].String(); problem != "" {
		line(s, label, problem)
	}
}
