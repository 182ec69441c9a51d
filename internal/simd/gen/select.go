package main

import (
	"fmt"
	"strings"
)

func (k kernel) name(l level) string { return strings.ToLower(k.op) + k.lane + l.name }

// selectors writes a function for each level that calls the right kernel. A table
// of function values would be shorter, but would move callers' buffers to the heap.
func selectors(levels ...level) string {
	source := generated + "package simd\n\nimport \"reflect\"\n"
	for _, l := range levels {
		source += fmt.Sprintf("\n// run%[1]s reports whether there was a kernel to run.\n"+
			"func run%[1]s(o op, kind reflect.Kind, dst, a, b *byte, n int) bool {\nswitch o {\n", l.name)
		for i, k := range kernels {
			if i == 0 || kernels[i-1].op != k.op {
				source += fmt.Sprintf("case op%s:\nswitch kind {\n", k.op)
			}
			source += fmt.Sprintf("case reflect.%s:\n%s(dst, a, b, n)\nreturn true\n",
				strings.ReplaceAll(k.kinds, " ", ", reflect."), k.name(l))
			if i == len(kernels)-1 || kernels[i+1].op != k.op {
				source += "}\n"
			}
		}
		source += "}\nreturn false\n}\n"
	}
	return source
}
