package gaspi

// #include "binding.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

// Network is a kind of fabric, by GASPI's number for it.
type Network int32

// The networks.
const (
	InfiniBand Network = iota
	RoCE
	Ethernet
	Gemini
	Aries
	OFI
)

// String returns the name in GASPI.h, in lower case and without its prefix.
func (n Network) String() string {
	names := [...]string{"ib", "roce", "ethernet", "gemini", "aries", "ofi"}
	if n < 0 || int(n) >= len(names) {
		return fmt.Sprint("network ", int(n))
	}
	return names[n]
}

// Config is the part of gaspi_config_t that concerns the device. The rest keeps the library's values.
type Config struct {
	Logger, NetInfo int32
	Netdev          int32 // -1 lets the library choose
	MTU             int32 // 0 for the port's own
	PortCheck       int32
	UserNet         int32 // set by the library once Network has been changed
	Network         Network
	Queues          int32
}

// The errors of Configure that callers can tell apart.
var (
	ErrRejected = errors.New("the library rejects the value")
	ErrStarted  = errors.New("GASPI's configuration cannot change after start-up")
)

// layout says where a release keeps the fields of Config.
type layout = C.gb_gaspi_layout

// image has room for any gaspi_config_t, and is aligned as one.
type image [512]uint64

// fields pairs each field of c with its place in the image.
func (m *image) fields(at layout, c *Config) map[*int32]*int32 {
	word := func(offset C.int) *int32 { return (*int32)(unsafe.Add(unsafe.Pointer(m), offset)) }
	return map[*int32]*int32{
		&c.Logger: word(at.logger), &c.NetInfo: word(at.net_info), &c.Netdev: word(at.netdev), &c.MTU: word(at.mtu),
		&c.PortCheck: word(at.port_check), &c.UserNet: word(at.user_net), (*int32)(&c.Network): word(at.network),
		&c.Queues: word(at.queues),
	}
}

func (m *image) get() error {
	return check("gaspi_config_get", C.gb_gaspi_config_get(unsafe.Pointer(m)))
}

// Config returns the values in force. The library may change some as it starts.
func (l *Library) Config() (c Config, err error) {
	var m image
	err = m.get()
	for field, stored := range m.fields(l.layout, &c) {
		*field = *stored
	}
	return c, err
}

// Configure sets the values, before Init. After ErrRejected, some of them may have been taken.
func (l *Library) Configure(c Config) error {
	var m image
	if err := m.get(); err != nil {
		return err
	}
	for field, stored := range m.fields(l.layout, &c) {
		*stored = *field
	}
	switch code := C.gb_gaspi_config_set(unsafe.Pointer(&m), l.layout.size); code {
	case errConfig:
		return ErrRejected
	case errInited:
		return ErrStarted
	default:
		return check("gaspi_config_set", code)
	}
}
