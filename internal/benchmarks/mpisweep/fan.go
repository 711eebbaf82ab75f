package mpisweep

import (
	"gobench/internal/base/fault"
	"gobench/internal/base/number"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// formFanAll joins each rank of the first host, the hub, with the ranks of the same local number on all others.
func (s *sweep) formFanAll() error {
	r := s.Run
	least, most := int(r.All.Combine(float64(r.LocalSize), job.Min)), int(r.All.Combine(float64(r.LocalSize), job.Max))
	switch {
	case r.Hosts < 2:
		return fault.Usagef("mpi_%s needs 2 hosts or more, and the job has one; spread the ranks, or use mpi_mbw_mr", s.name)
	case least != most:
		return fault.Usagef("mpi_%s needs as many ranks on each host, and the job has from %d to %d", s.name, least, most)
	}
	ranks := make([]float64, s.Size) // by local number, and then by host
	ranks[r.LocalRank*r.Hosts+r.Host] = float64(s.Rank)
	r.All.Reduce(ranks, job.Sum)
	fan := ranks[r.LocalRank*r.Hosts:][:r.Hosts]

	isHub := r.Host == 0
	s.Peer, s.Origin, s.width = int(fan[0]), isHub != s.receives.PerRank(), r.Hosts-1
	if isHub {
		s.Peer = int(fan[1])
		for _, rank := range fan[1:] {
			s.sources = append(s.sources, int32(rank))
		}
	}
	s.links = s.width * r.LocalSize
	s.Info["pairs"] = record.Int(s.links)
	if s.Rank == 0 {
		s.Info["hub"] = record.Text(r.HostOf(0))
		r.Notef("%s is the hub for %s, with %s on each", r.HostOf(0), number.Plural(s.width, "other host"), number.Plural(r.LocalSize, "rank"))
	}
	return nil
}
