package main

import "github.com/shmpi/shmpi/comm"

// The sides of a tile. The opposite of side s is s^1. An edge travels with the tag of the side that it leaves.
const (
	top = iota
	bottom
	left
	right
	sides

	gatherTag = sides
)

// simulate returns the plate row by row on one rank, and nil on the others.
func simulate(world *comm.Comm, size, steps int) ([]float64, error) {
	dims := make([]int, 2)
	if err := comm.DimsCreate(world.Size(), dims); err != nil {
		return nil, err
	}
	// On a plate too small to give each a cell, some ranks stay idle.
	grid, err := world.CreateCart([]int{min(dims[0], size), min(dims[1], size)}, []bool{false, false}, true)
	if err != nil || grid == nil {
		return nil, err
	}
	var neighbors [sides]int
	for dim := range dims {
		if neighbors[2*dim], neighbors[2*dim+1], err = grid.Shift(dim, 1); err != nil {
			return nil, err
		}
	}
	area, err := areaOf(grid, grid.Rank(), size)
	if err != nil {
		return nil, err
	}
	t := newTile(area, size)
	for range steps {
		if err := swapEdges(grid.Comm, neighbors, t); err != nil {
			return nil, err
		}
		t.step()
	}
	plate, err := gather(grid, t, size)
	if err != nil {
		return nil, err
	}
	return plate, grid.Free()
}

// areaOf returns a rank's part of the plate.
func areaOf(grid *comm.Cart, rank, size int) (area, error) {
	at, err := grid.Coords(rank)
	if err != nil {
		return area{}, err
	}
	dims, _ := grid.Dims()
	y, x := size*at[0]/dims[0], size*at[1]/dims[1]
	return area{y: y, x: x, height: size*(at[0]+1)/dims[0] - y, width: size*(at[1]+1)/dims[1] - x}, nil
}

// swapEdges fills the halo. At the rim the neighbour is ProcNull, which leaves it cold.
func swapEdges(c *comm.Comm, neighbors [sides]int, t *tile) error {
	t.packEdges()
	var requests [2 * sides]comm.Request
	for side, neighbor := range neighbors {
		requests[side] = comm.Irecv(c, t.incoming[side], neighbor, side^1)
		requests[sides+side] = comm.Isend(c, t.outgoing[side], neighbor, side)
	}
	if err := comm.WaitAll(requests[:]...); err != nil {
		return err
	}
	t.unpackHalo()
	return nil
}

// gather joins the tiles on rank 0 of the grid.
func gather(grid *comm.Cart, t *tile, size int) ([]float64, error) {
	cells := t.interior()
	if grid.Rank() > 0 {
		return nil, comm.Send(grid.Comm, cells, 0, gatherTag)
	}
	plate := make([]float64, size*size)
	for rank := range grid.Size() {
		a, err := areaOf(grid, rank, size)
		if err == nil && rank > 0 {
			cells, _, err = comm.RecvAppend(grid.Comm, cells[:0], rank, gatherTag)
		}
		if err != nil {
			return nil, err
		}
		for y := range a.height {
			copy(plate[(a.y+y)*size+a.x:], cells[y*a.width:][:a.width])
		}
	}
	return plate, nil
}
