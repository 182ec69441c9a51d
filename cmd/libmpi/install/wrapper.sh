#!/usr/bin/env bash
# shmpicc and shmpifort: the compiler, with shmpi's headers and libraries. -show prints the command and runs nothing.
# SHMPI_CC and SHMPI_FC name another compiler, with any options of its own.
set -eu

self=$(realpath -- "$0")
prefix=${self%/bin/*}

if [[ $self == *fort ]]; then
	read -ra command <<<"${SHMPI_FC:-gfortran}"
	# With mpif.h, one subroutine takes buffers of any type.
	command+=(-fallow-argument-mismatch)
	libraries=(-lmpifort_abi -lmpi_abi)
else
	read -ra command <<<"${SHMPI_CC:-cc}"
	libraries=(-lmpi_abi)
fi
command+=(-I"$prefix/include")

show=false links=true
for argument; do
	case $argument in
	-show) show=true; continue ;;
	-c | -S | -E | -M | -MM | -fsyntax-only) links=false ;;
	-v) (($# > 1)) || links=false ;;
	esac
	command+=("$argument")
done
if $links && (($#)); then
	command+=(-L"$prefix/lib" -Xlinker -rpath -Xlinker "$prefix/lib" "${libraries[@]}")
fi

$show || exec "${command[@]}"

# CMake reads -I"a b", and not "-Ia b".
words=()
for word in "${command[@]}"; do
	if [[ $word == *[^[:alnum:]_/.,=+:@%-]* ]]; then
		option=
		[[ $word != -[IL]* ]] || option=${word:0:2}
		word=$option\"$(sed 's/["$`\\]/\\&/g' <<<"${word#"$option"}")\"
	fi
	words+=("$word")
done
echo "${words[*]}"
