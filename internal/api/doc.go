// Package api holds the list of the module's exported names, and the test that keeps each of them as it was released.
package api
