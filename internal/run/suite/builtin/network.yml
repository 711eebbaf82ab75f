benchmark:
  name: network
  note: >
    MPI between two ranks. To put them on two nodes, replace the launch:
    --wrapper srun --wrapper-args '-N 2 -n 2'
  card: true
  batch:
    - id: latency
      kernel: mpi_latency
      wrapper: &launcher mpirun
      wrapper_args: &ranks -np 2
      v: [{id: small, metric: time, where: {size: 8}}]
    - id: bandwidth
      kernel: mpi_bw
      wrapper: *launcher
      wrapper_args: *ranks
      v: [{id: large, metric: bandwidth, where: {size: 4MiB}}]
    - id: allreduce
      kernel: mpi_allreduce
      wrapper: *launcher
      wrapper_args: *ranks
      v: [{id: small, metric: time, where: {size: 8}}]
  score:
    - {id: latency, name: half a round trip of 8 bytes, formula: latency.small * 1e6, unit: us, better: lower}
    - {id: bandwidth, name: messages of 4 MiB, formula: bandwidth.large / 1e9, unit: GB/s}
    - {id: allreduce, name: of 8 bytes, formula: allreduce.small * 1e6, unit: us, better: lower}
    - id: network
      name: geometric mean against 1 us, 10 GB/s and 2 us
      modifier: geomean
      args: [latency, bandwidth, allreduce]
      reference: [1, 10, 2]
