// Package abitest tests the library for C, Fortran and Java from outside, as its users meet it: it installs
// the library with make, compiles the programs under testdata, and runs them under shmrun.
//
// The programs make their own checks, and each rank that gets through prints "ok".
//
// SHMPI_TEST_ABI_PREFIX may name the prefix of another implementation of the standard ABI,
// such as MPICH 5. Its header and its library are then compared with ours.
package abitest
