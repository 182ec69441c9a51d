package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// tolerance is the length of the residual at which to stop, relative to that of the right-hand side.
const tolerance = 1e-10

var (
	errStalled = errors.New("no convergence")
	errWrong   = errors.New("the answer is wrong")
)

// solve returns this rank's part of the x for which a times x is b.
func solve(a *matrix, b []float64, maxIterations int) (x []float64, iterations int, err error) {
	x, product := make([]float64, len(b)), make([]float64, len(b))
	residual, direction := slices.Clone(b), slices.Clone(b)
	square, err := a.dot(residual, residual)
	if err != nil {
		return nil, 0, err
	}
	for goal := tolerance * tolerance * square; square > goal; iterations++ {
		if iterations == maxIterations {
			return nil, 0, fmt.Errorf("%w in %d iterations: the residual is %.1e", errStalled, iterations, math.Sqrt(square))
		}
		if err := a.multiply(product, direction); err != nil {
			return nil, 0, err
		}
		curvature, err := a.dot(direction, product)
		if err != nil {
			return nil, 0, err
		}
		step := square / curvature
		for i := range x {
			x[i] += step * direction[i]
			residual[i] -= step * product[i]
		}
		next, err := a.dot(residual, residual)
		if err != nil {
			return nil, 0, err
		}
		keep := next / square
		for i := range direction {
			direction[i] = residual[i] + keep*direction[i]
		}
		square = next
	}
	return x, iterations, nil
}

// verify returns the distance from x to the known voltages, and fails if the tolerance does not account for it.
func verify(a *matrix, net network, x, currents []float64) (distance float64, err error) {
	miss := a.tabulate(net.voltage)
	for i := range miss {
		miss[i] -= x[i]
	}
	missSquare, err := a.dot(miss, miss)
	if err != nil {
		return 0, err
	}
	currentsSquare, err := a.dot(currents, currents)
	if err != nil {
		return 0, err
	}
	// The error is at most the residual over the least eigenvalue. Twice that leaves room for rounding.
	distance, limit := math.Sqrt(missSquare), 2*tolerance*math.Sqrt(currentsSquare)/net.leastEigenvalue()
	if distance > limit || math.IsNaN(distance) {
		return 0, fmt.Errorf("%w: %.1e from the known voltages, where %.1e is the limit", errWrong, distance, limit)
	}
	return distance, nil
}
