//go:build !amd64 && !arm64

package simd

import "reflect"

func bestLevel() level { return plainGo }

func vectors(op, reflect.Kind, []byte, []byte, []byte) (done int) { return 0 }
