package door

import _ "unsafe" // for go:linkname

// The runtime has promised to keep these two as they are: see https://go.dev/issue/67401.

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
