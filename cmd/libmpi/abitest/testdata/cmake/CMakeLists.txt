# Builds SOURCE, which is in LANGUAGE, with what FindMPI learns from the wrapper.
cmake_minimum_required(VERSION 3.10)
project(hello ${LANGUAGE})

find_package(MPI 5.0 EXACT REQUIRED)
if(LANGUAGE STREQUAL Fortran AND NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE))
  message(FATAL_ERROR "FindMPI missed mpif.h or the module mpi")
endif()

add_executable(hello ${SOURCE})
target_link_libraries(hello MPI::MPI_${LANGUAGE})
