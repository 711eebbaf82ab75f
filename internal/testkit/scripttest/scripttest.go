// Package scripttest runs testscript cases against the real command, under real launchers. The test
// binary stands in for gobench, with the benchmarks that the test's package links in.
//
// Scripts have these commands beside testscript's own:
//
//	need THING...                  skip unless each is there; see Need
//	exits CODE COMMAND...          run with a deadline, and compare the exit code (or "nonzero", "any")
//	holds FILE FILTER              a jq filter is true of a JSON file, of "stdout" or of the "last" run
//	disturb SIGNAL WHOM CODE COMMAND...
//	                               signal the "launcher" or a rank number once the run has begun; all
//	                               of its processes must then end. WHOM@midway waits for a result
//
// A filter is stricter than in jq, so that it cannot pass on what is not there. It is an error to order, add or test
// with != a missing value or values of two types, to test two missing values with ==, to take length or has of a
// missing value, and to take all of nothing. To ask whether a value is missing, compare it with the word null.
//
// $SAMPLES is the folder of outside samples, where there is one, and $ROOT is the checkout.
package scripttest

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gobench/internal/cli"
	"gobench/internal/measure"
)

const underTest = "GOBENCH_UNDER_TEST"

// bin holds the link named gobench.
var bin string

func init() { runtime.LockOSThread() }

// Main is the body of a TestMain. The command under test has the given benchmarks.
func Main(m *testing.M, benchmarks ...[]*measure.Benchmark) {
	if os.Getenv(underTest) != "" {
		_ = os.Setenv("TEST_GO_HEAP", fmt.Sprintf("%p", new([64]byte))) // for testdata/go_heap.h
		cli.Main(slices.Concat(benchmarks...))
	}
	self, err := os.Executable()
	if err == nil {
		bin, err = os.MkdirTemp("", "gobench-bin")
	}
	if err == nil {
		err = os.Symlink(self, Program())
	}
	if err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	_ = os.RemoveAll(bin)
	os.Exit(code)
}

// Program is the path of gobench, for a command that runs in Environment.
func Program() string { return filepath.Join(bin, "gobench") }

// Root is the checkout.
func Root() string {
	dir, _ := os.Getwd()
	for dir != "/" {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); !errors.Is(err, os.ErrNotExist) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Samples is the folder of other tools' input files that may lie beside the checkout.
func Samples() string {
	return cmp.Or(os.Getenv("GOBENCH_TEST_SAMPLES"), filepath.Join(Root(), "..", "shared", "samples"))
}

// NoFabrics keeps Open MPI from probing for PSM and libfabric, which adds 0.2 to 1 s to a launch.
var NoFabrics = []string{"OMPI_MCA_mtl=^psm,psm2,ofi", "OMPI_MCA_btl=^ofi,openib,uct"}

// Environment returns the variables with which gobench and launchers run in a scratch folder, as any
// user, on any number of cores, and on loopback only. GOBENCH_TEST_ variables are passed on.
func Environment(dir string) []string {
	env := []string{
		underTest + "=1", "PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + dir,
		"GOBENCH_WORKSPACE=" + filepath.Join(dir, "workspace"), "ROOT=" + Root(), "SAMPLES=" + Samples(),
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
		"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
		"OMPI_MCA_btl_tcp_if_include=lo", "OMPI_MCA_oob_tcp_if_include=lo",
		"UCX_NET_DEVICES=lo", "FI_TCP_IFACE=lo", "I_MPI_FABRICS=shm",
	}
	env = append(env, NoFabrics...)
	for _, pair := range os.Environ() {
		if strings.HasPrefix(pair, "GOBENCH_TEST_") {
			env = append(env, pair)
		}
	}
	return env
}

// Run runs the scripts in a folder of the checkout's testdata, with further NAME=value pairs.
func Run(t *testing.T, folder string, env ...string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(Root(), "testdata", folder),
		Setup: func(e *testscript.Env) error {
			e.Vars = append(append(e.Vars, Environment(e.WorkDir)...), env...)
			e.Values[skipper{}] = e.T()
			return nil
		},
		// [exists:FILE] holds if the machine has that file.
		Condition: func(condition string) (bool, error) {
			file, known := strings.CutPrefix(condition, "exists:")
			if !known {
				return false, errors.New("unknown condition")
			}
			_, err := os.Stat(file)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"need": command(1, need), "exits": command(2, exits), "holds": command(2, holds), "disturb": command(4, disturb),
		},
	})
}

func command(least int, do func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("this command takes at least %d arguments and no !", least)
		}
		do(ts, args)
	}
}
