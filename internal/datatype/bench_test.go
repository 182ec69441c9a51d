package datatype

import "testing"

func BenchmarkView(b *testing.B) {
	_, base := mapped(b, 64)
	for b.Loop() {
		double.View(base, 8)
	}
}

func BenchmarkPack(b *testing.B) {
	const blocks = 1024
	var lengths, offsets []int
	for i := range blocks {
		lengths, offsets = append(lengths, 1), append(offsets, 32*i+i%3*8)
	}
	for _, c := range []struct {
		name string
		typ  *Type
	}{
		{"stride/4", must(Vector(blocks, 1, 8, float))},
		{"stride/8", must(Vector(blocks, 1, 16, double))},
		{"stride/16", must(Vector(blocks, 2, 32, double))},
		{"stride/24", must(Vector(blocks, 3, 32, double))},
		{"indexed/8", must(Indexed(lengths, offsets, double))},
		{"subarray/8", must(Subarray([]int{32, 32, 4}, []int{32, 16, 1}, []int{0, 0, 0}, false, double))},
		{"struct", must(Vector(1, blocks/2, 0, must(Struct([]int{1, 1}, []int{0, 8}, []*Type{integer, double}))))},
	} {
		b.Run(c.name, func(b *testing.B) {
			_, extent := c.typ.Bounds()
			_, base := mapped(b, extent)
			packed := make([]byte, c.typ.Size())
			buffer := c.typ.Compile().Buffer(base, 1)
			buffer.Unpack(packed, 0)
			b.SetBytes(int64(len(packed)))
			for b.Loop() {
				buffer.Pack(packed, 0)
			}
		})
	}
}
