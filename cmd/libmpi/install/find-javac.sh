#!/usr/bin/env bash
# Prints the real path of a Java compiler that has the foreign-function API, or nothing if there is none.
# JAVAC, if it is set, is the only candidate.

if [[ -v JAVAC ]]; then
	candidates=("$JAVAC")
else
	candidates=(javac "${JAVA_HOME:-}/bin/javac")
fi
for candidate in "${candidates[@]}"; do
	if [[ $("$candidate" -version 2>&1) =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 22)); then
		exec realpath -- "$(command -v -- "$candidate")"
	fi
done
