//go:build !site_shmem

package shmem

// Linked reports whether the binary was built with -tags site_shmem, against one library.
const Linked = false
