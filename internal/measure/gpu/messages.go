package gpu

import (
	"fmt"
	"slices"
	"unsafe"

	"gobench/cuda"
	"gobench/internal/bench"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/results/record"
)

// Kind is where the messages of a rank lie, in OSU's words.
type Kind string

// The kinds. Managed memory moves between the host and the GPU as they use it.
const (
	OnHost          Kind = "H"
	OnDevice        Kind = "D"
	ManagedOnDevice Kind = "MD"
	ManagedOnHost   Kind = "MH"
)

// Managed reports whether the pages can move.
func (k Kind) Managed() bool { return k == ManagedOnDevice || k == ManagedOnHost }

// SelectEarly makes the rank's GPU the current one before a communication library starts, which then picks
// its network adapter by it. OpenForMessagesAll reports a failure, when the ranks can agree on it.
func SelectEarly(a bench.Args, localRank int) {
	if localRank >= 0 {
		_, _, _ = selectFor(a, localRank, localRank+1)
	}
}

func selectFor(a bench.Args, localRank, localSize int) (*cuda.Device, rankGPU, error) {
	driver, err := Driver()
	if err != nil {
		return nil, rankGPU{}, err
	}
	ordinal, err := choose(a, localRank, localSize, len(driver.GPUs))
	if err != nil {
		return nil, rankGPU{}, err
	}
	dev, err := driver.Select(ordinal)
	return dev, rankGPU{driver.GPUs[ordinal], driver.Version}, err
}

// Messages is the GPU memory that a rank gives to a communication library. The slices that stand for it
// must not be read or written, except through these methods. A failed call ends the job.
type Messages struct {
	device *Device
	kind   Kind
}

// OpenForMessagesAll picks the GPU of each rank whose kind needs one, and returns nil on the others. The
// Info, on rank 0, describes the GPUs of all.
func OpenForMessagesAll(r *measure.Run, kind Kind) (m *Messages, info record.Values, err error) {
	r.Phase("opening the GPU")
	var mine rankGPU
	if kind != OnHost {
		localRank := r.Site.Launcher.LocalRank
		if localRank < 0 {
			localRank = r.LocalRank
			r.Notef("the launcher does not tell local ranks, so the GPU is chosen only after the library has started")
		}
		m = &Messages{&Device{run: r}, kind}
		m.device.vendor, mine, err = selectFor(r.Args, localRank, max(localRank+1, r.LocalSize))
		m.device.Properties = mine.GPU
	}
	if err := r.All.Agree(err); err != nil {
		return nil, nil, err
	}
	byRank := job.Gather(r.All.Group, mine)
	if r.Rank != 0 {
		return m, nil, nil
	}
	if ranks, g := firstShared(r, byRank); ranks != "" {
		r.Warnf("%s share GPU %d; start one rank for each GPU to measure the path between GPUs", ranks, g.Ordinal)
	}
	all := describe(slices.DeleteFunc(slices.Clone(byRank), func(s rankGPU) bool { return s.GPU.UUID == "" }))
	info = all.Only([]string{record.InfoGPU, record.InfoGPUDriver, record.InfoGPUCount})
	info[infoBuses] = describe(byRank)[infoBuses]
	return m, info, nil
}

// Alloc returns that many bytes, with any contents. The advice says how to ask for less.
func (m *Messages) Alloc(bytes int64, advice string) (memory []byte, free func(), err error) {
	d, alloc := m.device, m.device.vendor.Alloc
	if m.kind.Managed() {
		alloc = d.vendor.AllocManaged
	}
	if err := d.Fit(advice, bytes); err != nil {
		return nil, nil, err
	}
	p, err := alloc(max(1, bytes))
	if err != nil {
		return nil, nil, fmt.Errorf("%w; %s", err, advice)
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&p)), bytes), func() { d.run.Must(d.vendor.Free(p)) }, nil
}

func pointerTo(memory []byte) Pointer {
	return Pointer(uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}

// Read copies from the GPU.
func (m *Messages) Read(host, device []byte) {
	m.device.run.Must(m.device.vendor.Read(host, pointerTo(device)))
	m.device.run.Progress()
}

// Write copies to the GPU, and waits: a network adapter does not queue behind the driver's copy.
func (m *Messages) Write(device, host []byte) {
	m.device.run.Must(m.device.vendor.Write(pointerTo(device), host))
	m.device.run.Must(m.device.vendor.Wait())
	m.device.run.Progress()
}

// Return moves managed memory back to where its kind says. It leaves other memory alone.
func (m *Messages) Return(memory []byte) {
	if m.kind.Managed() && len(memory) > 0 {
		m.device.run.Must(m.device.vendor.Migrate(pointerTo(memory), int64(len(memory)), m.kind == ManagedOnHost))
	}
}
