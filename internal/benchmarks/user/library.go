package user

/*
#cgo CFLAGS: -O2 -Wall
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include "call.h"

// gb_user_open loads a kernel, and returns the loader's complaint if it cannot.
static const char *gb_user_open(const char *path, const gobench_kernel_type **kernel, const char **build) {
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!handle)
		return dlerror();
	*kernel = dlsym(handle, "gobench_kernel");
	*build = dlsym(handle, "gobench_build");
	return NULL;
}
*/
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"gobench/cgo"
	"gobench/internal/bench"
	"gobench/internal/results/record"
)

// library is a loaded kernel.
type library struct {
	kernel  *C.gobench_kernel_type
	summary string
	params  []*bench.Param
	build   record.Values // compiler, flags and source hash, if gobench built it
}

// open loads a kernel from its bytes, which ranks without a shared file system have no file for.
func open(image []byte) (*library, error) {
	fd, err := unix.MemfdCreate("gobench-kernel", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	// The descriptor stays open: the loader knows a library by its path, which must not come again.
	name := fmt.Sprint("/proc/self/fd/", fd)
	if err := os.WriteFile(name, image, 0); err != nil {
		return nil, err
	}
	path := C.CString(name)
	defer C.free(unsafe.Pointer(path))
	var kernel *C.gobench_kernel_type
	var build, complaint *C.char
	cgo.KeepSignals(func() { complaint = C.gb_user_open(path, &kernel, &build) })
	switch {
	case complaint != nil:
		return nil, errors.New(strings.TrimPrefix(C.GoString(complaint), name+": "))
	case kernel == nil:
		return nil, errors.New("it does not define gobench_kernel")
	case kernel.version != C.GOBENCH_KERNEL_VERSION:
		return nil, fmt.Errorf("it was built for version %d of gobench_kernel.h, and this gobench has version %d; build it again", kernel.version, C.GOBENCH_KERNEL_VERSION)
	case kernel.plan == nil || kernel.setup == nil || kernel.run == nil || kernel.check == nil:
		return nil, errors.New("it must have all of plan, setup, run and check")
	}
	l := &library{kernel: kernel, summary: strings.Join(strings.Fields(C.GoString(kernel.summary)), " ")}
	if build != nil {
		if err := json.Unmarshal([]byte(C.GoString(build)), &l.build); err != nil {
			return nil, fmt.Errorf("its gobench_build is damaged: %w", err)
		}
	}
	return l, l.readParams()
}

var paramName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// flagNames are taken by the flags that every benchmark has.
var flagNames = []string{
	"help", "format", "output", "kargs", "kargs_dim", "label", "workspace", "no_record", "timer", "timeout", "quiet", "setenv", "relay", "bench",
}

func (l *library) readParams() error {
	const mostParams = 256
	taken := slices.Clone(flagNames)
	for _, p := range sharedParams {
		taken = append(taken, p.Name)
	}
	for declared := l.kernel.params; declared != nil && declared.name != nil; declared = &unsafe.Slice(declared, 2)[1] {
		p := bench.Param{
			Name: C.GoString(declared.name), Help: C.GoString(declared.help),
			Default: strconv.FormatFloat(float64(declared.value), 'f', -1, 64), Min: float64(declared.min), Max: float64(declared.max),
		}
		if declared.real == 0 {
			if p.Max == 0 || p.Max > 1<<53 {
				p.Max = 1 << 53 // the kernel gets it as a double
			}
		} else if math.Abs(float64(declared.value)) < 1e-6 || math.Abs(float64(declared.value)) > 1e18 {
			p.Default = strconv.FormatFloat(float64(declared.value), 'g', -1, 64)
		}
		if len(l.params) == mostParams || !paramName.MatchString(p.Name) {
			return fmt.Errorf("%.40q cannot name a parameter; use lower-case letters, digits and _, and end the list with {0}", p.Name)
		}
		if slices.Contains(taken, p.Name) || strings.HasSuffix(p.Name, "_lib") {
			return fmt.Errorf("the parameter name %q is taken", p.Name)
		}
		typed := bench.Real(p).Param
		if declared.real == 0 {
			typed = bench.Count(p).Param
		}
		l.params, taken = append(l.params, typed), append(taken, p.Name)
	}
	_, err := (&bench.Declaration{Params: l.params}).Resolve(nil)
	return err
}

// task is one thread's, in C's memory and on cache lines of its own, since the kernel may write to it.
type task struct {
	c      *C.gobench_task
	kernel *C.gobench_kernel_type
	answer C.gb_answer // of the last call
}

var guard = sync.OnceFunc(func() { C.gb_user_guard() })

func (l *library) newTask(params []float64, rank, ranks, thread, threads int) *task {
	const room = 256 // for the task itself; its parameters follow
	guard()
	block := C.aligned_alloc(room, C.size_t(room+(8*len(params)/room+1)*room))
	values := unsafe.Slice((*float64)(unsafe.Add(block, room)), len(params)+1)
	copy(values, params)
	t := &task{c: (*C.gobench_task)(block), kernel: l.kernel}
	*t.c = C.gobench_task{params: (*C.double)(&values[0]), rank: C.int(rank), ranks: C.int(ranks), thread: C.int(thread), threads: C.int(threads)}
	return t
}

func (t *task) free() { C.free(unsafe.Pointer(t.c)) }

// The kernel's functions.
const (
	plan  = C.GB_PLAN
	setup = C.GB_SETUP
	run   = C.GB_RUN
	check = C.GB_CHECK
)

func (t *task) call(function int, count int64) {
	t.answer = C.gb_user_call(t.kernel, C.int(function), t.c, C.long(count))
}

func (t *task) crashed() bool { return t.answer.signal != 0 }

// complaint is what went wrong in the last call, if anything.
func (t *task) complaint() error {
	switch {
	case t.crashed():
		return fmt.Errorf("the kernel crashed with %s on thread %d", unix.SignalName(unix.Signal(t.answer.signal)), t.c.thread)
	case t.answer.complaint != nil:
		return fmt.Errorf("%.500s", C.GoString(t.answer.complaint))
	}
	return nil
}

func (t *task) planned() (memory, bytes, flops float64) {
	return float64(t.c.memory_size), float64(t.c.bytes), float64(t.c.flops)
}

func (t *task) give(memory *byte) { t.c.memory = unsafe.Pointer(memory) }
