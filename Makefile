# Builds and installs the library for C, Fortran and Java. Go programs need none of this.
#
#   make install PREFIX=DIR
#
# It needs Go and a C compiler with its binutils, and gfortran for the Fortran half, which FC= leaves out.
# The jar needs JDK 22 or later, in PATH or JAVA_HOME. JAVAC names another compiler, and JAVAC= leaves Java out.

PREFIX ?= /usr/local
BUILD ?= build
GO ?= go
CFLAGS ?= -O2
OBJCOPY ?= objcopy
NM ?= nm
ifeq ($(origin FC),default)
FC = gfortran
endif

source := cmd/libmpi
shared = $(CC) $(CFLAGS) $(LDFLAGS) -shared -fPIC -I$(BUILD) -I$(source)/c -Wl,-soname,$(@F) -Wl,-z,defs -o $@

# Users' text reaches the shell only through the environment, so it may hold any character.
export DESTDIR PREFIX CC
export javac := $(shell $(if $(filter command%,$(origin JAVAC)),JAVAC='$(subst ','\'',$(JAVAC))') $(source)/install/find-javac.sh)
root = "$$DESTDIR$$PREFIX"

.PHONY: all install clean always

all: $(BUILD)/shmrun $(BUILD)/libmpi_abi.so.1 $(if $(FC),$(BUILD)/libmpifort_abi.so) $(if $(javac),$(BUILD)/mpi.jar)

# Go knows what is out of date, and leaves the rest untouched.
$(BUILD)/shmrun: always
	CGO_ENABLED=0 $(GO) build -o $@ ./cmd/shmrun

# The runtime is to send the program's threads no signals, and to leave their stacks room for the program's handlers.
# Its debugging information would only slow a backtrace down, and older tools cannot read it.
$(BUILD)/archive.a: always
	CGO_ENABLED=1 $(GO) build -buildmode=c-archive -o $@ \
		-ldflags='-w -X runtime.godebugDefault=asyncpreemptoff=1,gcshrinkstackoff=1' ./$(source)

# The front starts the runtime itself: see c/runtime.c. The linker wants c/unwind.S in one object with the code that it describes.
$(BUILD)/engine.o: $(BUILD)/archive.a $(source)/c/unwind.S
	$(OBJCOPY) --rename-section .init_array=go_constructor \
		--redefine-sym pthread_create=go_pthread_create --redefine-sym mmap=go_mmap \
		--redefine-sym runtime.sigtable=go_signals --globalize-symbol go_signals \
		--redefine-sym runtime.text=go_text --globalize-symbol go_text $< $(BUILD)/renamed.a
	$(CC) -r -nostdlib -Wl,--traditional-format -o $@ -DGO_TEXT_SIZE=0x$$($(NM) --defined-only $< 2>/dev/null | sed -n 's/ . runtime\.etext$$//p') \
		$(source)/c/unwind.S -Wl,--whole-archive $(BUILD)/renamed.a

# With it come mpi.h, shared.h, mpif.h, mpi.f90, mpi_f08.f90, mpifort.c and Abi.java. They hold layouts and the version, which the archive has too.
$(BUILD)/mpi.c: $(wildcard $(source)/gen/*) $(BUILD)/archive.a
	$(GO) run -buildvcs=auto ./$(source)/gen -out $(BUILD)

front := $(filter-out %/fortran.c,$(wildcard $(source)/c/*.c)) $(source)/c/door.S

# Go's runtime cannot be unloaded, hence nodelete. An error handler's exception passes through the front, hence exceptions.
$(BUILD)/libmpi_abi.so.1: $(BUILD)/mpi.c $(BUILD)/engine.o $(wildcard $(source)/c/*)
	$(shared) -fexceptions $(BUILD)/mpi.c $(front) $(BUILD)/engine.o -pthread \
		-Wl,-z,nodelete -Wl,--version-script,$(source)/c/exports.map

modules := $(BUILD)/mpi.mod.o $(BUILD)/mpi_f08.mod.o

$(modules): $(BUILD)/%.mod.o: $(BUILD)/mpi.c $(source)/fortran/callbacks.f90
	$(FC) $(FFLAGS) -fPIC -J$(BUILD) -I$(source)/fortran -c -o $@ $(BUILD)/$*.f90

$(BUILD)/libmpifort_abi.so: $(modules) $(source)/c/fortran.c $(wildcard $(source)/c/*.h) | $(BUILD)/libmpi_abi.so.1
	$(shared) -fexceptions $(BUILD)/mpifort.c $(source)/c/fortran.c $(modules) $| -Wl,-rpath,'$$ORIGIN'

$(BUILD)/mpi.jar: $(BUILD)/mpi.c $(wildcard $(source)/java/mpi/*)
	rm -rf $(BUILD)/classes
	"$$javac" --release 22 -Xlint:all -d $(BUILD)/classes $(BUILD)/Abi.java $(source)/java/mpi/*.java
	"$${javac%/*}/jar" --create --no-compress --file $@ -C $(BUILD)/classes mpi

install: all
	install -D -t $(root)/bin $(BUILD)/shmrun
	ln -sf shmrun $(root)/bin/mpirun
	ln -sf shmrun $(root)/bin/mpiexec
	install -D -t $(root)/lib $(BUILD)/libmpi_abi.so.1
	install -D -t $(root)/include -m 644 $(BUILD)/mpi.h
	ln -sf libmpi_abi.so.1 $(root)/lib/libmpi_abi.so
	install $(source)/install/wrapper.sh $(root)/bin/shmpicc
	install $(source)/install/wrapper.sh $(root)/bin/shmpicxx
	ln -sf shmpicc $(root)/bin/mpicc
	for name in mpicxx mpic++; do ln -sf shmpicxx $(root)/bin/$$name || exit; done
	install -d $(root)/lib/pkgconfig
	{ printf 'prefix=%s\n' "$$(realpath -ms -- "$$PREFIX")"; cat $(source)/install/shmpi.pc; } >$(root)/lib/pkgconfig/shmpi.pc
ifneq ($(FC),)
	install -t $(root)/lib $(BUILD)/libmpifort_abi.so
	install -t $(root)/include -m 644 $(BUILD)/mpif.h $(BUILD)/mpi.mod $(BUILD)/mpi_f08.mod
	install $(source)/install/wrapper.sh $(root)/bin/shmpifort
	for name in mpifort mpif90 mpif77; do ln -sf shmpifort $(root)/bin/$$name || exit; done
endif
ifneq ($(javac),)
	install -t $(root)/lib -m 644 $(BUILD)/mpi.jar
	bash -c 'printf "#!/usr/bin/env bash\nbuilt_with=%q\n" "$$javac"' | cat - $(source)/install/mpijavac.sh >$(BUILD)/mpijavac
	install -t $(root)/bin $(BUILD)/mpijavac
else
	@echo 'Java is left out: mpi.jar needs JDK 22 or later, in PATH, JAVA_HOME or JAVAC.'
endif

clean:
	rm -rf $(BUILD)
