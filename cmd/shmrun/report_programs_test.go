package main

import (
	"context"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/launch"
)

// With this first argument, the test binary is a rank of one of the samples.
const sampleFlag = "-sample"

func init() {
	if patience, err := time.ParseDuration(os.Getenv("TEST_STALL_PATIENCE")); err == nil {
		launch.StallPatience = patience
	}
	if len(os.Args) == 3 && os.Args[1] == sampleFlag {
		if os.Args[2] == "every-state" && os.Getenv("SHMPI_RANK") == "1" {
			time.Sleep(time.Hour)
		}
		comm.Run(func(world *comm.Comm) error { return samples[os.Args[2]](world, world.Rank()) })
		os.Exit(0)
	}
}

func recv(c *comm.Comm, source, tag int) error {
	_, err := comm.Recv(c, make([]float64, 3), source, tag)
	return err
}

var samples = map[string]func(world *comm.Comm, rank int) error{
	"receive-first": func(world *comm.Comm, rank int) error { return recv(world, 1-rank, 0) },
	"send-first":    func(world *comm.Comm, rank int) error { return comm.Send(world, make([]byte, 1<<20), 1-rank, 0) },
	"wrong-tag": func(world *comm.Comm, rank int) error {
		if rank == 0 {
			must(0, comm.Send(world, make([]float64, 3), 1, 7))
		}
		return recv(world, 1-rank, 8)
	},
	"wrong-tag-and-return": func(world *comm.Comm, rank int) error {
		if rank == 0 {
			return comm.Send(world, make([]float64, 3), 1, 7)
		}
		return recv(world, 0, 8)
	},
	"skip": func(world *comm.Comm, rank int) error {
		if rank != 2 {
			must(collectives.AllreduceOne(world, rank, collectives.Sum))
		}
		return recv(world, 0, 0)
	},
	"skip-and-return": func(world *comm.Comm, rank int) error {
		if rank == 1 {
			return nil
		}
		return collectives.Barrier(world)
	},
	"lengths": func(world *comm.Comm, rank int) error {
		buf := make([]float64, 3+rank)
		return collectives.Allreduce(world, buf, buf, collectives.Sum)
	},
	"split": func(world *comm.Comm, rank int) error {
		half := must(world.Split(rank%2, 0))
		switch rank {
		case 0:
			return comm.WaitAll(comm.Irecv(half, []int{0}, 1, 1), comm.Irecv(world, []int{0}, comm.AnySource, comm.AnyTag))
		case 1:
			return collectives.Bcast(half, []int{0}, 1)
		default:
			_, err := world.Dup()
			return err
		}
	},
	"every-state": func(world *comm.Comm, rank int) error {
		switch rank {
		case 0:
			return recv(world, 1, 0)
		case 2:
			return nil
		case 3:
			must(0, comm.Finalize())
		case 4:
			must(0, syscall.Kill(os.Getpid(), syscall.SIGSTOP)) // another thread may take it, while this one runs on
		case 5, 6:
			pair := must(world.CreateGroup(must(world.Group().Include(5, 6)), 0))
			_, err := collectives.AllreduceOne(pair, 0, func(_, _, _ []int) { time.Sleep(time.Hour) })
			return err
		}
		time.Sleep(time.Hour)
		return nil
	},
	// Only a goroutine of rank 0 ends the wait, once the input does.
	"rescued": func(world *comm.Comm, rank int) error {
		if rank == 1 {
			return recv(world, 0, 0)
		}
		ctx, cancel := context.WithCancel(context.Background())
		go func() {
			defer cancel()
			must(io.ReadAll(os.Stdin))
		}()
		_, _ = comm.Irecv(world, []int{0}, 1, 0).WaitContext(ctx) // ends with ctx
		return comm.Send(world, []float64{1}, 1, 0)
	},
	"traffic": swapMany,
	"traffic-and-abort": func(world *comm.Comm, rank int) error {
		if must(0, swapMany(world, rank)); rank == 0 {
			comm.Abort(5)
		}
		return recv(world, 0, 0)
	},
	"traffic-and-kill": func(world *comm.Comm, rank int) error {
		if must(0, swapMany(world, rank)); rank == 0 {
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		return recv(world, 0, 0)
	},
}

const swapRounds = 3000

func swapMany(world *comm.Comm, rank int) error {
	buf := make([]byte, 128)
	for range swapRounds {
		must(comm.Sendrecv(world, buf, 1-rank, 3, buf, 1-rank, 3))
	}
	return collectives.Barrier(world)
}
