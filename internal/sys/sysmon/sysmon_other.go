//go:build !linux || !(amd64 || arm64)

package sysmon

// Quiet does nothing on this architecture.
func Quiet() (tid int) { return 0 }
