package cluster

import (
	"fmt"

	"gobench/internal/base/number"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
)

// fewRounds are enough to tell a slow end from a slow link. The first lane has all rounds, which cover the switches and
// their cables; the others, and a quick check, have these.
const fewRounds = 4

// linkStep is a suspect link to measure again.
type linkStep struct {
	Lane int
	Pair verdict.Pair
}

// checkLinksAll is the second half of the check. The result is on rank 0.
func (c *checker) checkLinksAll(plan verdict.RoundRobin) (fabric verdict.Fabric) {
	t := c.timer
	few := verdict.RoundRobin{Ends: plan.Ends, Sample: min(plan.Rounds(), fewRounds)}
	if quick.Get(c.r) && !c.r.Given(sample) {
		plan = few
	}
	lanes := make([]verdict.Lane, len(t.lanes.Ranks))
	lanes[0].Survey = t.surveyAll(0, plan)
	for n := 1; n < len(lanes); n++ {
		lanes[n].Survey = t.surveyAll(n, few)
	}
	t.soakAll(planSoak(plan, len(lanes), c.burnIn.links, quick.Get(c.r), serial.Get(c.r)))
	if reports := t.gatherReportsAll(); c.r.Rank == 0 {
		c.describeEnds(lanes, reports)
		c.emitLinks(lanes, reports)
	}
	c.runHalfAll(func() { fabric = c.judgeLinks(lanes) })
	return fabric
}

func (c *checker) describeEnds(lanes []verdict.Lane, reports []*endReport) {
	for n, ranks := range c.timer.lanes.Ranks {
		for i, rank := range ranks {
			seen := reports[rank].Lanes[n]
			end := verdict.End{
				Name: c.hosts[i].Name, Kind: c.hosts[i].Processor, Rank: rank, Domain: c.timer.lanes.domains[n][i],
				Route: seen.Path.Route(), OtherWork: reports[rank].OtherWork,
			}
			if len(seen.Path.Over) == 1 && !seen.Path.TCP { // an interface need not have its adapter's name
				end.Port = seen.Path.Over[0]
			}
			lanes[n].Ends, lanes[n].Soak = append(lanes[n].Ends, end), append(lanes[n].Soak, seen.Soaked...)
		}
	}
}

// emitLinks emits the first lane's matrices, with the paths, the soak and the wrong data of all lanes.
func (c *checker) emitLinks(lanes []verdict.Lane, reports []*endReport) {
	res := c.timer.result(lanes[0].Survey, linkLatency, linkBandwidth)
	res.Info["lanes"] = record.Int(len(lanes))
	for n, lane := range lanes {
		if !res.Valid || len(lane.Wrong) == 0 {
			continue
		}
		for p, reading := range lane.All() {
			if reading.Wrong && res.Valid {
				res.Valid, res.Error = false, fmt.Sprintf("messages arrived changed between %s and %s", c.endName(n, p[0]), c.endName(n, p[1]))
			}
		}
	}
	c.timer.describePaths(&res, reports)
	describeSoak(&res, lanes)
	c.r.Emit(res)
}

// endName is the host's in the first lane, and has the rank too in the others.
func (c *checker) endName(lane, host int) string {
	if lane == 0 {
		return c.hosts[host].Name
	}
	return rankName(c.r, c.timer.lanes.Ranks[lane][host])
}

// judgeLinks is rank 0's part, once every link has been timed.
func (c *checker) judgeLinks(lanes []verdict.Lane) verdict.Fabric {
	for i, h := range c.hosts {
		if c.baseline.hasLinks && c.baseline.figures[verdict.Key{Kind: h.Processor, Figure: verdict.LinkBandwidth}] == nil {
			c.findings[i].Add(verdict.Unjudged, "the baseline has no links of a host with its processor (take a new baseline)")
		} else if c.r.Given(baselineRun) && !c.baseline.hasLinks {
			c.findings[i].Add(verdict.Unjudged, "the baseline has no links (give --only nodes, or take a new baseline)")
		}
	}
	again := func(lane int, p verdict.Pair) verdict.Reading {
		c.r.Timing(fmt.Sprintf("timing the link between %s and %s again", c.endName(lane, p[0]), c.endName(lane, p[1])))
		c.broadcastAll(step{Link: &linkStep{lane, p}})
		reading, otherWork := retest(c.timer, linkStep{lane, p})
		for side, end := range p {
			lanes[lane].Ends[end].OtherWork = otherWork[side]
		}
		return reading
	}
	fabric := c.rule.Lanes(lanes, again)
	doubts, spoilt := c.rule.DoubtLinks(lanes[0].Ends, lanes[0].Survey, func(p verdict.Pair) verdict.Reading { return again(0, p) })
	fabric.Retests = append(fabric.Retests, spoilt...)
	if fabric.Unconfirmed != nil {
		among := make([]bool, len(c.hosts))
		for _, p := range fabric.Unconfirmed {
			among[p[0]], among[p[1]] = true, true
		}
		var names []string
		for i, h := range c.hosts {
			if among[i] {
				names = append(names, h.Name)
			}
		}
		c.r.Warnf("%s among %s seemed slow beyond those that were measured again, and got no verdict; if pairs compete for the fabric, give --serial",
			number.Plural(len(fabric.Unconfirmed), "link"), hostList(names))
	}
	for i := range fabric.Findings {
		fabric.Findings[i].Merge(doubts[i])
		c.findings[i].Merge(fabric.Findings[i])
		for figure := range fabric.Typical[i] {
			c.baseline.noteIfLacking(c.hosts[i], c.hosts[i].Processor, figure)
		}
	}
	c.emitRetests(fabric.Retests, lanes)
	return fabric
}

// emitRetests emits a result for each direction of each link that was measured again.
func (c *checker) emitRetests(retests []*verdict.Retest, lanes []verdict.Lane) {
	for _, t := range retests {
		names := [2]string{c.endName(t.Lane, t.Pair[0]), c.endName(t.Lane, t.Pair[1])}
		wrong := t.Attempts[len(t.Attempts)-1].Wrong
		if wrong && len(t.Attempts) == 1 && lanes[t.Lane].Wrong[t.Pair] {
			continue // the result of the survey has this error
		}
		for side, from := range names {
			var latencies, bandwidths []float64
			res := record.Result{
				Case: "link", Valid: !wrong, Info: record.Values{"reason": record.Text(t.Reason)},
				Params: record.Values{"from": record.Text(from), "to": record.Text(names[1-side])},
			}
			for _, r := range t.Attempts {
				latencies, bandwidths = append(latencies, r.Latency), append(bandwidths, r.Bandwidth[side])
			}
			if wrong {
				res.Error = fmt.Sprintf("messages arrived changed between %s and %s", names[0], names[1])
			}
			res.Metrics = map[string]record.Metric{
				linkLatency.Name: ofAttempts(linkLatency, latencies), linkBandwidth.Name: ofAttempts(linkBandwidth, bandwidths),
			}
			c.r.Emit(res)
		}
	}
}
