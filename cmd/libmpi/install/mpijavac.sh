# mpijavac: javac, with mpi.jar at the end of its class path. --showme prints the command, and --verbose prints it and runs it.
# SHMPI_JAVAC names another compiler than the one that built the jar. make install sets built_with above.
set -eu

self=$(realpath -- "$0")
jar=${self%/bin/*}/lib/mpi.jar
[[ -x $built_with ]] || built_with=javac

arguments=() path=${CLASSPATH:-.} shows=false runs=true
while (($#)); do
	case $1 in
	--showme | -showme | -show) shows=true runs=false ;;
	--verbose) shows=true ;;
	-cp | -classpath | --class-path) path=${2?mpijavac: $1 needs a class path} && shift ;;
	--class-path=*) path=${1#*=} ;;
	*) arguments+=("$1") ;;
	esac
	shift
done

command=("${SHMPI_JAVAC:-$built_with}" -cp "$path:$jar" "${arguments[@]}")
if $shows; then
	printf -v line '%q ' "${command[@]}"
	printf '%s\n' "${line% }"
fi
! $runs || exec "${command[@]}"
