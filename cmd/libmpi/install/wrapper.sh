#!/usr/bin/env bash
# shmpicc, shmpicxx and shmpifort, and their usual names: the compiler, with shmpi's headers and libraries.
# SHMPI_CC, SHMPI_CXX and SHMPI_FC name another compiler, with any options of its own.
# Build systems ask what it would run with the options of MPICH's and Open MPI's wrappers, so it takes both.
set -eu

self=$(realpath -- "$0")
prefix=${self%/bin/*}

compiling=() libraries=(mpi_abi)
case $self in
*fort)
	read -ra compiler <<<"${SHMPI_FC:-gfortran}"
	# With mpif.h, one subroutine takes buffers of any type. Before version 10, gfortran allows that and refuses the option.
	if "${compiler[@]}" -fallow-argument-mismatch -fsyntax-only -x f95 /dev/null &>/dev/null; then
		compiling=(-fallow-argument-mismatch)
	fi
	libraries=(mpifort_abi mpi_abi)
	;;
*cxx) read -ra compiler <<<"${SHMPI_CXX:-c++}" ;;
*) read -ra compiler <<<"${SHMPI_CC:-cc}" ;;
esac
compiling+=(-I"$prefix/include")
linking=(-L"$prefix/lib" -Xlinker -rpath -Xlinker "$prefix/lib" "${libraries[@]/#/-l}")

# show prints its words for a shell, and exits. CMake reads -I"a b", and not "-Ia b".
show() {
	local word option words=()
	for word; do
		if [[ $word == *[^[:alnum:]_/.,=+:@%-]* ]]; then
			option=
			[[ $word != -[IL]* ]] || option=${word:0:2}
			word=$option\"$(sed 's/["$`\\]/\\&/g' <<<"${word#"$option"}")\"
		fi
		words+=("$word")
	done
	printf '%s\n' "${words[*]}"
	exit
}

command=("${compiler[@]}" "${compiling[@]}") action=exec links=true
for argument; do
	case ${argument/#--showme/-showme} in
	-show | -showme | -link[-_]info) action=show; continue ;;
	-compile[-_]info) action=show links=false; continue ;;
	-showme:command) show "${compiler[@]}" ;;
	-showme:compile | -show-compile-info) show "${compiling[@]}" ;;
	-showme:link | -show-link-info) show "${linking[@]}" ;;
	-showme:incdirs) show "$prefix/include" ;;
	-showme:libdirs) show "$prefix/lib" ;;
	-showme:libs) show "${libraries[@]}" ;;
	-showme:version) show shmpi for MPI 5.0.0 ;;
	-c | -S | -E | -M | -MM | -fsyntax-only) links=false ;;
	-v) (($# > 1)) || links=false ;;
	esac
	command+=("$argument")
done
if $links && (($#)); then
	command+=("${linking[@]}")
fi
$action "${command[@]}"
