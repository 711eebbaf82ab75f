package barrier

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gobench/gaspi"
	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

var (
	mtu = bench.Size(bench.Param{
		Name: "mtu",
		Help: "GASPI: the MTU: 1024, 2048, 4096, or 0 for the port's MTU (default for barriers: 0)",
	})
	queueNum = bench.Count(bench.Param{
		Name: "queue_num", Min: 1, Max: math.MaxInt32,
		Help: "GASPI: the number of queues (default for barriers: 1)",
	})
	netdev = bench.Count(bench.Param{
		Name: "netdev", Min: -1, Max: math.MaxInt32,
		Help: "GASPI: the InfiniBand device's number, or -1 to let the library choose (default: set when the library was built)",
	})
	network = bench.Choice(bench.Param{
		Name: "network", Choices: networkNames(),
		Help: "GASPI: the type of network (default: the one that the library was built for)",
	})

	gaspiParams = bench.List(network, netdev, mtu, queueNum)
)

// networkNames are in the order of GASPI's numbers.
func networkNames() (names []string) {
	for n := gaspi.InfiniBand; n <= gaspi.OFI; n++ {
		names = append(names, n.String())
	}
	return names
}

// fields are the rows of gaspi_config. param is the one that sets the field, if any.
var fields = []struct {
	name  string
	param *bench.Param
	of    func(*gaspi.Config) *int32
}{
	{"logger", nil, func(c *gaspi.Config) *int32 { return &c.Logger }},
	{"net_info", nil, func(c *gaspi.Config) *int32 { return &c.NetInfo }},
	{"netdev", netdev.Param, func(c *gaspi.Config) *int32 { return &c.Netdev }},
	{"mtu", mtu.Param, func(c *gaspi.Config) *int32 { return &c.MTU }},
	{"port_check", nil, func(c *gaspi.Config) *int32 { return &c.PortCheck }},
	{"user_net", nil, func(c *gaspi.Config) *int32 { return &c.UserNet }},
	{"network", network.Param, func(c *gaspi.Config) *int32 { return (*int32)(&c.Network) }},
	{"queues", queueNum.Param, func(c *gaspi.Config) *int32 { return &c.Queues }},
}

// defaultPrefix marks the keys of Info that hold the library's defaults.
const defaultPrefix = "default_"

func configBenchmark() *measure.Benchmark {
	return &measure.Benchmark{
		Declaration: bench.Declaration{
			Name: "gaspi_config", Summary: "GASPI's default configuration, and the one in use after start-up",
			Help:   "It starts the library with the given values, so it also reports a device that is down.",
			Needs:  "GASPI",
			Params: gaspiParams, Check: checkMTU,
			Table: bench.Table{Row: printConfig},
		},
		Join: func(s job.Site, points []bench.Args) (job.Job, error) {
			return joinGASPI(s, points, false)
		},
		Run: runConfig,
	}
}

// checkMTU does not leave it to the library, because one that was built for TCP accepts anything.
func checkMTU(a bench.Args) error {
	switch mtu.Get(a) {
	case 0, 1024, 2048, 4096:
		return nil
	}
	return fmt.Errorf("--mtu: %d is not one of 1024, 2048, 4096, or 0 for the port's own", mtu.Get(a))
}

// asked returns the value of a parameter as the library numbers it.
func asked(a bench.Args, p *bench.Param) int32 {
	if p == network.Param {
		return int32(slices.Index(network.Choices, network.Get(a)))
	}
	return int32(a.Value(p).Int())
}

// typed is a parameter as the user gave it: "--mtu 2048".
func typed(a bench.Args, p *bench.Param) string {
	return "--" + bench.Flag(p.Name) + " " + a.Value(p).String()
}

// joinGASPI applies the user's values, one at a time, since the library does not say which it rejects.
// forBarriers adds the settings of GPI-2's own barrier programs, where the user has made none.
func joinGASPI(s job.Site, points []bench.Args, forBarriers bool) (job.Job, error) {
	a := points[0]
	for _, other := range points {
		for _, p := range gaspiParams {
			if other.Values()[p.Name] != a.Values()[p.Name] {
				return nil, fault.Usagef("%w; launch once for each value of --%s", gaspi.ErrStarted, bench.Flag(p.Name))
			}
		}
	}
	return job.JoinGASPI(s, func(l *gaspi.Library, defaults gaspi.Config) error {
		c := defaults
		for _, f := range fields {
			if f.param == nil || !a.Given(f.param) {
				continue
			}
			*f.of(&c) = asked(a, f.param)
			if err := l.Configure(c); errors.Is(err, gaspi.ErrRejected) {
				return fault.Usagef("%s: %w; %s", typed(a, f.param), err, accepted(f.param, defaults))
			} else if err != nil {
				return fmt.Errorf("%s: %w", typed(a, f.param), err)
			}
		}
		tuned := c
		if forBarriers && !a.Given(queueNum) {
			tuned.Queues = 1
		}
		if forBarriers && !a.Given(mtu) && c.Network == gaspi.InfiniBand {
			tuned.MTU = 0 // the port's own; a port of 2048 cannot carry the 4096 that old releases ask for
		}
		if tuned == c {
			return nil // some releases raise user_net on any call
		}
		return l.Configure(tuned)
	})
}

// accepted says what the library would have taken.
func accepted(p *bench.Param, defaults gaspi.Config) string {
	switch p {
	case network.Param:
		return "it was built for " + defaults.Network.String()
	case netdev.Param:
		return "GPI-2 takes -1 to 4, and before 1.5.1 only -1 to 1"
	case queueNum.Param:
		return "GPI-2 takes 1 to 16"
	}
	return "leave it out for the default"
}

func describeConfig(c gaspi.Config, prefix string, info record.Values) {
	for _, f := range fields {
		info[prefix+f.name] = record.Int(int(*f.of(&c)))
	}
	info[prefix+"network"] = record.Text(c.Network.String())
}

// recordConfig records the values in force, and warns of those that were given without effect.
func recordConfig(r *measure.Run, g job.GASPI, info record.Values) {
	c, err := g.Config()
	r.Must(err)
	describeConfig(c, "", info)
	// Older releases store the values that their TCP device never reads.
	verbs := c.Network == gaspi.InfiniBand || c.Network == gaspi.RoCE
	for _, f := range fields {
		if f.param == nil || !r.Given(f.param) {
			continue
		}
		switch want := asked(r.Args, f.param); {
		case !verbs && (f.param == mtu.Param || f.param == netdev.Param):
			r.Warnf("%s has no effect: the %s device ignores it", typed(r.Args, f.param), c.Network)
		case f.param == mtu.Param && want == 0, f.param == netdev.Param && want == -1: // the library was to choose
		case *f.of(&c) != want:
			r.Warnf("%s has no effect: on %s the library uses %s", typed(r.Args, f.param), c.Network, info[f.name])
		}
	}
}

func runConfig(r *measure.Run) error {
	g, info := r.All.Job.(job.GASPI), record.Values{}
	describeConfig(g.Defaults, defaultPrefix, info)
	recordConfig(r, g, info)
	r.Emit(record.Result{Valid: true, Info: info})
	return nil
}
