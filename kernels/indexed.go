package kernels

// Indexed is a variant of the loops that load or store through indices.
type Indexed struct {
	ISA ISA
	// Hardware uses the gather and scatter instructions or, on NEON, loads and stores of single lanes.
	// The others address each element by itself.
	Hardware bool
}

// String joins the instruction set and the kind of access: "avx512-hw".
func (v Indexed) String() string {
	if v.Hardware {
		return string(v.ISA) + "-hw"
	}
	return string(v.ISA) + "-scalar"
}
