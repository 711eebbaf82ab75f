package verdict

import (
	"fmt"
	"slices"
	"strings"

	"gobench/internal/base/number"
	"gobench/internal/results/record"
)

// fabricRate is the least rate of an Ethernet port that its PCIe link could hold back. Slower ones are often on the board.
const fabricRate = 25e9 / 8

// portRole sorts a host's ports into those that are compared with each other.
type portRole int

const (
	rdmaPort portRole = iota // but for RoCE
	ethernetPort
	managementPort
)

// role takes slow Ethernet as the network for management if the host has a better way to other nodes.
func (h *Inventory) role(port record.Adapter) portRole {
	better := func(a record.Adapter) bool { return a.Active() && (a.Layer != record.Ethernet || a.Rate > port.Rate) }
	switch {
	case port.Layer != record.Ethernet:
		return rdmaPort
	case port.Rate < fabricRate && slices.ContainsFunc(h.Adapters, better):
		return managementPort
	}
	return ethernetPort
}

func (h *Inventory) activePorts(role portRole) []record.Adapter {
	return slices.DeleteFunc(slices.Clone(h.Adapters), func(a record.Adapter) bool { return !a.Active() || h.role(a) != role })
}

// inactivePorts lists the Ethernet ports that are not active, or the others: "mlx5_1 is down".
func (h *Inventory) inactivePorts(ethernet bool) string {
	var all []string
	for _, a := range h.Adapters {
		if !a.Active() && (a.Layer == record.Ethernet) == ethernet {
			all = append(all, a.Label()+" is "+a.State)
		}
	}
	return strings.Join(all, ", ")
}

// portValue marks a value as one of ports in a role.
func (h *Inventory) portValue(role portRole, v factValue) factValue {
	v.minor = role == managementPort
	v.besideRDMA = role != rdmaPort && slices.ContainsFunc(h.Adapters, func(a record.Adapter) bool { return a.Layer != record.Ethernet })
	return v
}

// partNamed returns an empty value of a part, marked if that is a port.
func (h *Inventory) partNamed(name string) factValue {
	if i := slices.IndexFunc(h.Adapters, func(a record.Adapter) bool { return a.Label() == name }); i >= 0 {
		return h.portValue(h.role(h.Adapters[i]), factValue{part: name})
	}
	return factValue{part: name}
}

// portFacts returns the facts of the ports in a role.
func portFacts(role portRole) []fact {
	each := func(of func(record.Adapter) (float64, string)) func(*Inventory) []factValue {
		return func(h *Inventory) (all []factValue) {
			for _, a := range h.activePorts(role) {
				n, text := of(a)
				v := h.portValue(role, partAmount(a.Label(), n, text))
				if role == ethernetPort && a.Rate < fabricRate { // it may stand in for a faster one
					v.detail = h.inactivePorts(true)
				}
				all = append(all, v)
			}
			return all
		}
	}
	count := fact{"adapters", resource, ofLink, func(h *Inventory) []factValue { return countPorts(h, role) }}
	rate := fact{"rate", resource, ofLink, worstLast(each(func(a record.Adapter) (float64, string) {
		return a.Rate, "a rate of " + record.FormatRate(a.Rate)
	}))}
	if role == managementPort {
		return []fact{count, rate}
	}
	return []fact{
		count, rate,
		{"pcie", resource, ofLink, worstLast(each(func(a record.Adapter) (float64, string) {
			if role == ethernetPort && a.Rate < fabricRate {
				return 0, ""
			}
			return pcie(a.PCIe.Width, a.PCIe.Speed)
		}))},
		{"", resource, ofLink, worstLast(each(func(a record.Adapter) (float64, string) { return float64(a.MTU), fmt.Sprint("MTU ", a.MTU) }))},
		{"", version, ofLink, each(func(a record.Adapter) (float64, string) { return float64(len(a.Firmware)), "firmware " + a.Firmware })},
	}
}

func countPorts(h *Inventory, role portRole) []factValue {
	ethernet := role != rdmaPort
	// Without its rate, an Ethernet port's role is not known.
	unknown := func(a record.Adapter) bool {
		return (a.Layer == record.Ethernet) == ethernet && (a.State == "" || ethernet && a.Active() && a.Rate == 0 && h.role(a) == managementPort)
	}
	if h.Adapters == nil || slices.ContainsFunc(h.Adapters, unknown) {
		return nil
	}
	n, noun := len(h.activePorts(role)), [...]string{"active RDMA port", "active Ethernet port", "active management port"}[role]
	v := factValue{amount: float64(n), text: number.Plural(n, noun), detail: h.inactivePorts(ethernet)}
	v.spare = ethernet || n == 0 && v.detail == ""
	return []factValue{h.portValue(role, v)}
}
