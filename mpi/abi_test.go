package mpi

import "testing"

func TestABIOf(t *testing.T) {
	for _, c := range []struct {
		version  string
		standard int
		handles  bool
		want     string
	}{
		{"Open MPI v4.1.4, package: Debian OpenMPI", -1, true, abiOpenMPI},
		{"IBM Spectrum MPI 10.4.0.03rtm0", -1, true, abiOpenMPI},
		{"Open MPI v6.0.0", 1, true, abiStandard},
		{"MPICH Version: 5.0.2", -1, false, abiMPICH},
		{"MPICH Version: 5.0.2", 1, false, abiStandard},
		{"MPICH Version: 9.0", 2, false, ""},
		{"Intel(R) MPI Library 2021.17 for Linux* OS", -1, false, abiMPICH},
		{"MPI VERSION : CRAY MPICH version 8.1.4.31 (ANL base 3.4a2)", -1, false, abiMPICH},
		{"MVAPICH2 Version : 2.3.7", -1, false, abiMPICH},
		{"HPE MPT 2.23 08/26/20 02:54:49-root", -1, false, ""},
	} {
		if got := abiOf(c.version, c.standard, c.handles); got != c.want {
			t.Errorf("abiOf(%q, %d, %v) = %q, want %q", c.version, c.standard, c.handles, got, c.want)
		}
	}
}

func TestFirstLine(t *testing.T) {
	if got := firstLine("MPICH Version:\t4.0.2\nMPICH Release date:\tThu Apr  7\n"); got != "MPICH Version: 4.0.2" {
		t.Errorf("got %q", got)
	}
}
