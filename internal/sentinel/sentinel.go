// Package sentinel holds the values that stand in for a rank, a tag or another number.
package sentinel

// The values are those of the MPI standard's ABI, so the C library passes them on unchanged.
const (
	AnySource = -1
	AnyTag    = -2
	ProcNull  = -3
	Root      = -4 // the caller is the root of a collective on an intercommunicator
	Undefined = -32766
)
