// Package construct holds groups, and the protocols that make and end communicators.
//
// They are written like any MPI program, with the engine's blocking calls, and never hold its lock. Each rank picks its own
// engine.Address for the new communicator, and tells the others in the same exchange as its arguments. So no context
// has to be agreed on, and a bad argument on one rank fails the call on all.
package construct
