package launch

import (
	"encoding/binary"
	"io"
	"time"
)

// fates records how each rank of a job has gone. Only Run's goroutine changes it.
type fates struct {
	gone         []chan struct{} // closed after finalized is set
	finalized    []bool          // by MPI_Finalize
	remaining    int
	anyFinalized bool
}

func newFates(ranks int) *fates {
	f := &fates{finalized: make([]bool, ranks), remaining: ranks}
	for range ranks {
		f.gone = append(f.gone, make(chan struct{}))
	}
	return f
}

// record keeps the first word of a rank's going. It reports whether those that wait in MPI_Finalize may now go on.
func (f *fates) record(rank int, finalized bool) (release bool) {
	select {
	case <-f.gone[rank]:
		return false
	default:
	}
	f.finalized[rank], f.anyFinalized = finalized, f.anyFinalized || finalized
	close(f.gone[rank])
	f.remaining--
	return f.remaining == 0 && f.anyFinalized
}

// fatePatience is how long news of a rank may lag behind the closing of its listener.
const fatePatience = 5 * time.Second

// serve answers WasFinalized.
func (f *fates) serve(channel io.ReadWriteCloser) {
	defer func() { _ = channel.Close() }()
	var rank uint32
	if binary.Read(channel, binary.LittleEndian, &rank) != nil || int(rank) >= len(f.gone) {
		return
	}
	select {
	case <-f.gone[rank]:
		_ = binary.Write(channel, binary.LittleEndian, f.finalized[rank]) // the asker may have died
	case <-time.After(fatePatience):
	}
}

// WasFinalized asks whether a rank, which no longer answers, has left by MPI_Finalize. It closes the channel, which is of join.FateTopic.
func WasFinalized(channel io.ReadWriteCloser, rank int) (finalized bool) {
	defer func() { _ = channel.Close() }()
	return binary.Write(channel, binary.LittleEndian, uint32(rank)) == nil &&
		binary.Read(channel, binary.LittleEndian, &finalized) == nil && finalized
}
