package fault

import (
	"context"
	"errors"
	"slices"
)

// classes are numbered by their place here, so new ones go at the end.
var classes = []error{
	Arg, Rank, Tag, Root, Count, Type, Buffer, Truncated, Comm, Group, Topology, Dims, Port, Name, Service, Spawn,
	Mismatch, PeerGone, Canceled, NoMemory, context.Canceled, context.DeadlineExceeded, Again,
}

// Pack turns an outcome into bytes for another process: the data, or else the error's class and text.
func Pack(data []byte, err error) []byte {
	if err == nil {
		return append(slices.Clip(data), 0)
	}
	class := max(slices.IndexFunc(classes, func(class error) bool { return errors.Is(err, class) }), 0)
	return append([]byte(err.Error()), byte(class+1))
}

// Unpack undoes Pack. The data starts where packed does, and so keeps its alignment.
func Unpack(packed []byte) (data []byte, err error) {
	last := len(packed) - 1
	switch {
	case last < 0 || int(packed[last]) > len(classes):
		return nil, New(Mismatch, "another rank sent an answer that makes no sense")
	case packed[last] == 0:
		return packed[:last], nil
	default:
		return nil, &detail{classes[packed[last]-1], string(packed[:last])}
	}
}
