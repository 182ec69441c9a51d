// Package comm is the heart of shmpi: joining a job, communicators, and messages between ranks.
//
//	func main() {
//		comm.RunN(4, func(world *comm.Comm) error {
//			fmt.Println("rank", world.Rank(), "of", world.Size())
//			return nil
//		})
//	}
//
// Calls mean what their namesakes mean in the MPI 5.0 standard, unless they say otherwise.
//
// # Buffers
//
// A slice carries both type and count. Its elements may be of any type that has no pointers and is not empty.
// Types match by layout: names are ignored, int equals int64, and bytes on either side match anything.
// With buffers on the heap, calls allocate nothing once they are warm.
//
// # Goroutines and progress
//
// Any goroutine may make any call at any time; only the collectives on one communicator need ordering by the
// caller. A send arrives even while its sender computes. Other requests advance while some goroutine of the rank
// is inside a call, so to overlap one with computing, call its [Request.Done].
//
// # Errors
//
// Misuse returns an [*OpError] and harms nothing. What a rank sent before it left or died still arrives;
// after that, calls that need it return [ErrPeerGone].
package comm
