// Package collectives holds the calls that all ranks of a communicator make together, and their operators.
//
// Every rank makes the same collectives on a communicator in the same order, with the same length, element type
// and root. A rank that would consume data from one that disagrees gets [comm.ErrMismatch], and never wrong data.
// So do ranks that wait on one whose call failed; the communicator is then good only for Free. A call that is refused
// for its arguments still takes its turn, so a mistake that all ranks make spoils nothing.
//
// The destination comes first, as in copy, and lengths are exact. Passing the same slice twice works in place;
// any other overlap with a destination is [comm.ErrBuffer]. A buffer that a rank does not use may be nil.
//
// Every reduction and scan gives the same bits as a serial loop over the ranks in order, ((r0 op r1) op r2) ...,
// whatever the length, the algorithm or the placement, except for which NaN results.
//
// On an intercommunicator a rank gets the data of the other group. The root passes [comm.Root] as the root, the rest of
// its group [comm.ProcNull], and the other group the root's rank. There are no scans and no in-place forms.
//
// A call whose name starts with I returns a [comm.Request] without waiting for any other rank.
// Many may be open at once, and they may be waited for in any order.
package collectives
