package mdtrace

// MostLatticeAtoms leaves room for the ghosts.
const MostLatticeAtoms = 1 << 28

// The lattice is face-centred cubic. Its sites are the points whose coordinates, in half cells, have an
// even sum. At the density of the usual Lennard-Jones benchmark, 0.8442, a half cell is 0.84 long, and
// its cut-off and skin of 2.8 include five shells, with 78 atoms in all.
const (
	cutoffSquared   = 11
	halo            = 4 // half cells of ghosts on each side: even, and beyond the cut-off
	latticeCapacity = 100
)

// box is a cube of `side` half cells. Its first `local` sites are the local atoms, counted along x, then
// y, then z. Its other sites and those of the halo are the ghosts, in the same order.
type box struct{ side, local int }

// Lattice returns the full neighbour list of a crystal with this many local atoms.
func Lattice(atoms int) List {
	b := box{2, atoms}
	for sites(b.side) < atoms {
		b.side += 2
	}
	return List{Header: Header{atoms, sites(b.side+2*halo) - atoms, latticeCapacity}, Walk: b.walk}
}

func sites(side int) int { return side * side * side / 2 }

// before counts the sites of a cube that come before a point, which may lie outside it.
func before(side, x, y, z int) int {
	switch {
	case z < 0 || z >= side:
		x, y, z = 0, 0, min(max(z, 0), side)
	case y < 0 || y >= side:
		x, y = 0, min(max(y, 0), side)
	}
	return (z*side+y)*side/2 + min(max(x, 0), side)/2
}

func (b box) number(x, y, z int) int {
	inner := before(b.side, x, y, z)
	if inner < b.local && min(x, y, z) >= 0 && max(x, y, z) < b.side {
		return inner
	}
	return b.local + before(b.side+2*halo, x+halo, y+halo, z+halo) - min(inner, b.local)
}

func (b box) walk(visit Visitor) error {
	var shells [][3]int
	for z := -halo; z <= halo; z++ {
		for y := -halo; y <= halo; y++ {
			for x := -halo; x <= halo; x++ {
				if squared := x*x + y*y + z*z; (x+y+z)%2 == 0 && squared > 0 && squared <= cutoffSquared {
					shells = append(shells, [3]int{x, y, z})
				}
			}
		}
	}
	row, perLine := make([]int32, len(shells)), b.side/2
	for atom := range b.local {
		y, z := atom/perLine%b.side, atom/perLine/b.side
		x := 2*(atom%perLine) + (y+z)%2
		for i, to := range shells {
			row[i] = int32(b.number(x+to[0], y+to[1], z+to[2]))
		}
		visit(atom, row)
	}
	return nil
}
