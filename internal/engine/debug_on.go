//go:build shmpi_debug

package engine

const debug = true
