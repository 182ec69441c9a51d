//go:build !race

package engine

func acquireForRaceDetector() {}
func releaseForRaceDetector() {}
