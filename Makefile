# Builds and installs the C and Fortran library. Go programs need none of this.
#
#   make install PREFIX=DIR
#
# It needs Go and a C compiler, and gfortran for the Fortran half, which FC= leaves out.

PREFIX ?= /usr/local
BUILD ?= build
GO ?= go
CFLAGS ?= -O2
ifeq ($(origin FC),default)
FC = gfortran
endif

source := cmd/libmpi
shared = $(CC) $(CFLAGS) $(LDFLAGS) -shared -fPIC -I$(BUILD) -I$(source)/c -Wl,-soname,$(@F) -Wl,-z,defs -o $@

# Users' text reaches the shell only through the environment, so it may hold any character.
export DESTDIR PREFIX CC
root = "$$DESTDIR$$PREFIX"

.PHONY: all install clean always

all: $(BUILD)/shmrun $(BUILD)/libmpi_abi.so.1 $(if $(FC),$(BUILD)/libmpifort_abi.so)

# Go knows what is out of date, and leaves the rest untouched.
$(BUILD)/shmrun: always
	CGO_ENABLED=0 $(GO) build -o $@ ./cmd/shmrun

$(BUILD)/engine.a: always
	CGO_ENABLED=1 $(GO) build -buildmode=c-archive -o $@ ./$(source)

# With it come mpi.h, mpif.h, mpi.f90 and mpifort.c.
$(BUILD)/mpi.c: $(wildcard $(source)/gen/*)
	$(GO) run ./$(source)/gen -out $(BUILD)

$(BUILD)/mpi.o: $(BUILD)/mpi.c $(source)/c/layer.h
	$(CC) $(CFLAGS) -fPIC -I$(source)/c -c -o $@ $<

# Go's runtime cannot be unloaded, hence nodelete.
$(BUILD)/libmpi_abi.so.1: $(BUILD)/mpi.o $(BUILD)/engine.a $(source)/c/exports.map
	$(shared) $(BUILD)/mpi.o $(BUILD)/engine.a -pthread -Wl,-z,nodelete -Wl,--version-script,$(source)/c/exports.map

$(BUILD)/module.o: $(BUILD)/mpi.c
	$(FC) $(FFLAGS) -fPIC -J$(BUILD) -c -o $@ $(BUILD)/mpi.f90

$(BUILD)/libmpifort_abi.so: $(BUILD)/module.o $(source)/c/fortran.c $(source)/c/layer.h | $(BUILD)/libmpi_abi.so.1
	$(shared) $(BUILD)/mpifort.c $(source)/c/fortran.c $(BUILD)/module.o $| -Wl,-rpath,'$$ORIGIN'

install: all
	install -D -t $(root)/bin $(BUILD)/shmrun
	ln -sf shmrun $(root)/bin/mpirun
	ln -sf shmrun $(root)/bin/mpiexec
	install -D -t $(root)/lib $(BUILD)/libmpi_abi.so.1
	install -D -t $(root)/include -m 644 $(BUILD)/mpi.h
	ln -sf libmpi_abi.so.1 $(root)/lib/libmpi_abi.so
	install $(source)/install/wrapper.sh $(root)/bin/shmpicc
	install -d $(root)/lib/pkgconfig
	{ printf 'prefix=%s\n' "$$(realpath -ms -- "$$PREFIX")"; cat $(source)/install/shmpi.pc; } >$(root)/lib/pkgconfig/shmpi.pc
ifneq ($(FC),)
	install -t $(root)/lib $(BUILD)/libmpifort_abi.so
	install -t $(root)/include -m 644 $(BUILD)/mpif.h $(BUILD)/mpi.mod
	install $(source)/install/wrapper.sh $(root)/bin/shmpifort
endif

clean:
	rm -rf $(BUILD)
