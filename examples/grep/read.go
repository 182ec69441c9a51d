package main

import (
	"io"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
)

// readPart returns this rank's lines of the file.
func readPart(world *comm.Comm, name string) ([]byte, error) {
	// Rank 0 alone measures the file, so that the ranks agree even while it grows.
	var size int
	var stream []byte
	if world.Rank() == 0 {
		var err error
		if size, stream, err = measure(name); err != nil {
			return nil, err
		}
	}
	size, err := collectives.ScanOne(world, size, collectives.Max)
	if err != nil || size == 0 {
		return stream, err
	}

	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	// Only the pages that this rank touches are read. The mapping lasts until it exits.
	text, err := mmap.MapRegion(file, size, mmap.RDONLY, 0, 0)
	if err != nil {
		return nil, &os.PathError{Op: "map", Path: name, Err: err}
	}
	return partOf(text, world.Rank(), world.Size()), file.Close()
}

// measure returns the size of a file that ranks can share, or else the whole content of a stream.
func measure(name string) (size int, stream []byte, err error) {
	if name == "-" || name == "/dev/stdin" {
		stream, err = io.ReadAll(os.Stdin)
		return 0, stream, err
	}
	file, err := os.Open(name)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = file.Close() }() // only read
	info, err := file.Stat()
	if err != nil {
		return 0, nil, err
	}
	// Files in /proc have content but no size.
	if info.Mode().IsRegular() && info.Size() > 0 {
		return int(info.Size()), nil, nil
	}
	stream, err = io.ReadAll(file)
	return 0, stream, err
}
