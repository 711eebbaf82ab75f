package machine

// ShareCache reports whether the system says that two CPUs have the same last-level cache. It does not guess.
func (m *Machine) ShareCache(a, b int) bool {
	return len(m.caches[a]) > 0 && len(m.caches[b]) > 0 && m.CPU(a).Cache == m.CPU(b).Cache
}
