package db

import (
	"io"
	"maps"
	"slices"

	"gobench/internal/results/record"
)

// RankSamples writes each rank's figure of every metric, as sample 0, and then the samples that it took.
// A host's figures, as in a check, are given to its first rank. It reports whether there were any.
func RankSamples(w io.Writer, format string, r *record.Record) bool {
	t := NewRowWriter(w, format, "point", "bench", "case", "size", "metric", "unit", "rank", "host", "sample", "value")
	defer t.End()
	places := map[int]rankPlaces{} // by part
	for i := range r.Results {
		res := &r.Results[i]
		if _, ok := places[res.Part]; !ok {
			places[res.Part] = placesOf(r.Setting(res).Nodes)
		}
		for _, name := range slices.Sorted(maps.Keys(res.Metrics)) {
			m, at := res.Metrics[name], places[res.Part]
			write := func(rank record.Value, host string, figure float64, samples []float64) {
				for sample, value := range append([]float64{figure}, samples...) {
					t.Row(record.Int(res.Point), record.Text(res.Bench), record.Text(res.Case), res.Params[record.SizeParam], record.Text(name),
						record.Text(m.Unit), rank, record.Text(host), record.Int(sample), record.Float(value))
				}
			}
			if host := res.Params["host"].String(); m.Ranks == nil && host != "" {
				write(at.firstRank[host], host, m.Value, m.Samples)
			}
			for rank := 0; m.Ranks != nil && rank < len(m.Ranks.Values); rank++ {
				var samples []float64
				if rank < len(m.Ranks.Samples) {
					samples = m.Ranks.Samples[rank]
				}
				if figure := m.Ranks.Values[rank]; figure != 0 {
					write(record.Int(rank), at.host[rank], figure, samples)
				}
			}
		}
	}
	return t.rows > 0
}

type rankPlaces struct {
	host      map[int]string
	firstRank map[string]record.Value // null for a host that the record lacks
}

func placesOf(nodes []record.Node) rankPlaces {
	p := rankPlaces{record.HostsByRank(nodes), map[string]record.Value{}}
	for _, rank := range slices.Backward(slices.Sorted(maps.Keys(p.host))) {
		p.firstRank[p.host[rank]] = record.Int(rank)
	}
	return p
}
