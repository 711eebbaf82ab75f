package verdict

import (
	"fmt"
	"math"
	"slices"

	"gobench/internal/base/number"
)

// SoakPeriods is the number of parts of a soak. Stalls count against a host or link only if it has some in each.
const SoakPeriods = leastAttempts

// Soaked is what a soak found on a link, or on several together.
type Soaked struct {
	Pair
	Messages, Wrong int
	Bytes, Seconds  float64
	Stalls          [SoakPeriods]int `json:",omitzero"`
	// Stalled is the seconds of all stalls, and Longest those of one.
	Stalled, Longest float64 `json:",omitempty"`
}

// Add joins another link, or another visit to this one.
func (s *Soaked) Add(other Soaked) {
	s.Messages, s.Wrong, s.Bytes = s.Messages+other.Messages, s.Wrong+other.Wrong, s.Bytes+other.Bytes
	s.Seconds, s.Stalled, s.Longest = s.Seconds+other.Seconds, s.Stalled+other.Stalled, max(s.Longest, other.Longest)
	for period, n := range other.Stalls {
		s.Stalls[period] += n
	}
}

// AllStalls counts those of all periods.
func (s Soaked) AllStalls() (n int) {
	for _, some := range s.Stalls {
		n += some
	}
	return n
}

func (s Soaked) keepsStalling() bool { return slices.Min(s.Stalls[:]) > 0 }

func (s Soaked) describeStalls() string {
	return fmt.Sprintf("%s of up to %.0f ms in %d messages", number.Plural(s.AllStalls(), "stall"), 1e3*s.Longest, s.Messages)
}

func (s Soaked) describeWrong() string {
	return fmt.Sprintf("%d of %d messages arrived changed", s.Wrong, s.Messages)
}

const (
	// soakOdds are those against blaming anything in a lane whose links are all alike.
	soakOdds = 100
	// standsOutBy is how many times the others' rate of events it takes to be blamed, however sure the difference is.
	standsOutBy = 3
	// harmfulStalls is the share of time from which stalls that nothing explains keep a host from being ok.
	harmfulStalls = 0.02
)

// judgeSoak returns what a lane's soak shows of each end. Any changed message is a fault. Some stalls are
// usual, so those count only where they gather on one host or link.
func judgeSoak(ends []End, links []Soaked) []Finding {
	findings := make([]Finding, len(ends))
	wrong := eventCount{hosts: len(ends), links: slices.Clone(links), of: func(s Soaked) int { return s.Wrong }}
	blameWrong := func(host int, t tally) {
		findings[host].Merge(Finding{
			State: Wrong, Short: []Figure{LinkBandwidth}, Reasons: []string{fmt.Sprintf("%d of its %d soaked links: %s", t.affected, t.links, t.describeWrong())},
		})
	}
	var everywhere []int
	for host, t := range wrong.byHost() {
		if t.affected >= leastRetests && 10*t.affected >= 9*t.links {
			everywhere = append(everywhere, host)
			blameWrong(host, t)
		}
	}
	wrong.remove(everywhere...)
	wrong.takeHosts(func(Soaked) bool { return true }, blameWrong)
	for _, link := range wrong.links {
		if link.Wrong > 0 {
			blameLink(findings, ends, link.Pair, link.describeWrong(), true, []Figure{LinkBandwidth})
		}
	}

	stalls := eventCount{hosts: len(ends), links: slices.Clone(links), of: Soaked.AllStalls}
	stalls.takeHosts(Soaked.keepsStalling, func(host int, t tally) {
		findings[host].Blame(Slow, ends[host].OtherWork, fmt.Sprintf("%d of its %d soaked links: %s", t.affected, t.links, t.describeStalls()))
		findings[host].Short = append(findings[host].Short, LinkLatency)
	})
	total, count := stalls.total(), len(stalls.links)
	stalls.links = slices.DeleteFunc(stalls.links, func(link Soaked) bool {
		bad := link.keepsStalling() && evidence(link.AllStalls(), total, 1, count) > math.Log(float64(soakOdds*count))
		if bad {
			blameLink(findings, ends, link.Pair, link.describeStalls(), false, []Figure{LinkLatency})
		}
		return bad
	})
	for host, t := range stalls.byHost() {
		if t.keepsStalling() && t.Stalled > harmfulStalls*t.Seconds {
			findings[host].Blame(Unjudged, ends[host].OtherWork, t.describeStalls()+", which no one host or link explains (give a longer --duration)")
		}
	}
	return findings
}

// eventCount holds the links whose events of one kind are yet to be explained.
type eventCount struct {
	hosts int
	links []Soaked
	of    func(Soaked) int
}

// tally is the sum of a host's links.
type tally struct {
	Soaked
	links, affected int
	most            int // events on one link
}

func (c *eventCount) byHost() []tally {
	all := make([]tally, c.hosts)
	for _, link := range c.links {
		for _, host := range link.Pair {
			t, n := &all[host], c.of(link)
			t.Add(link)
			t.links, t.affected, t.most = t.links+1, t.affected+min(n, 1), max(t.most, n)
		}
	}
	return all
}

func (c *eventCount) total() (n int) {
	for _, link := range c.links {
		n += c.of(link)
	}
	return n
}

func (c *eventCount) remove(hosts ...int) {
	gone := make([]bool, c.hosts)
	for _, host := range hosts {
		gone[host] = true
	}
	c.links = slices.DeleteFunc(c.links, func(link Soaked) bool { return gone[link.Pair[0]] || gone[link.Pair[1]] })
}

// takeHosts blames the hosts on whose links the events gather, the clearest first, and removes their links.
// A host is no explanation where its worst link alone is as good a one.
func (c *eventCount) takeHosts(may func(Soaked) bool, blame func(host int, t tally)) {
	for {
		total, tallies := c.total(), c.byHost()
		clearest, best := -1, math.Log(float64(soakOdds*c.hosts))
		for host, t := range tallies {
			if e := evidence(c.of(t.Soaked), total, t.links, len(c.links)); e > best && e > evidence(t.most, total, 1, len(c.links)) && may(t.Soaked) {
				clearest, best = host, e
			}
		}
		if clearest < 0 {
			return
		}
		blame(clearest, tallies[clearest])
		c.remove(clearest)
	}
}

// evidence says how unlikely it is that some links get so many of all events, if every link is as likely to get each. The
// chance is at most e to the minus that, by Chernoff's bound. It is 0 unless those links stand out.
func evidence(events, allEvents, links, allLinks int) float64 {
	k, rest, share := float64(events), float64(allEvents-events), float64(links)/float64(allLinks)
	if events == 0 || links == allLinks || k/share < standsOutBy*rest/(1-share) {
		return 0
	}
	e := k * math.Log(k/(float64(allEvents)*share))
	if rest > 0 {
		e += rest * math.Log(rest/(float64(allEvents)*(1-share)))
	}
	return e
}
