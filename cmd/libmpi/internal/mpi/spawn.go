package mpi

import (
	"context"
	"errors"
	"slices"

	"github.com/shmpi/shmpi/comm"
)

var parent *communicator // nil unless this job was spawned

func meetParent() {
	if inner := comm.Parent(); inner != nil {
		parent = world.connected(inner)
		SetName(parent, "MPI_COMM_PARENT")
	}
}

func CommGetParent() handle {
	if parent == nil || communicators.find(parent.handle) != parent {
		return MPI_COMM_NULL
	}
	return parent.handle
}

func CommSpawn(program, argv text, procs int, hints handle, root int, c *communicator, codes array) handle {
	return c.spawn(root, codes, func() []comm.Command {
		return []comm.Command{{Path: program.String(), Args: argv.list(1), Procs: procs, Hints: hintsOf(hints)}}
	})
}

func CommSpawnMultiple(n int, programs, argvs text, procs, hints array, root int, c *communicator, codes array) handle {
	return c.spawn(root, codes, func() (commands []comm.Command) {
		if programs.address == 0 {
			raiseNull(programs.name)
		}
		handles := hints.read(n)
		for i, count := range procs.read(n) {
			commands = append(commands, comm.Command{
				Path: programs.element(i).String(), Args: argvs.row(i, n), Procs: count, Hints: hintsOf(handle(handles[i])),
			})
		}
		return commands
	})
}

func (c *communicator) spawn(root int, codes array, read func() []comm.Command) handle {
	var commands []comm.Command
	refusal := c.atRoot(root, func() { commands = read() })
	children, err := c.SpawnMultiple(context.Background(), commands, root)
	refusal.raise()
	if failed, ok := errors.AsType[*comm.SpawnError](err); ok && codes.address != MPI_ERRCODES_IGNORE {
		// Those that did start have been ended.
		codes.write(slices.Repeat([]int{MPI_ERR_SPAWN}, len(failed.Errs)))
	}
	if must(err); codes.address != MPI_ERRCODES_IGNORE {
		codes.write(make([]int, children.RemoteSize()))
	}
	return c.connected(children).handle
}
