package cgo

import "embed"

// The bindings include this folder's headers, which Go's build cache does not follow. Embedded, they are
// part of this package, so that an edit rebuilds whatever imports it. The linker drops them.
//
//go:embed *.h
var _ embed.FS
