package main

import (
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
)

// writePNG draws one pixel for each cell.
func writePNG(name string, plate []float64, size int) error {
	picture := image.NewPaletted(image.Rect(0, 0, size, size), glow())
	for i, temperature := range plate {
		picture.Pix[i] = uint8(math.Round(255 * temperature))
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, picture), file.Close())
}

// glow runs from black through red and yellow to white.
func glow() color.Palette {
	channel := func(level int) uint8 { return uint8(min(max(level, 0), 255)) }
	palette := make(color.Palette, 256)
	for i := range palette {
		palette[i] = color.RGBA{R: channel(3 * i), G: channel(3*i - 255), B: channel(3*i - 510), A: 255}
	}
	return palette
}
