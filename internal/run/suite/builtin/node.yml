benchmark:
  name: node
  note: Memory, indexed access and arithmetic of one node, on all of its cores.
  card: true
  batch:
    - id: stream
      kernel: stream
      v: [{id: copy, metric: copy.bandwidth}, {id: triad, metric: triad.bandwidth}]
    - id: latency
      kernel: memory_latency
      v: [{id: load, metric: time, over: max}]
    - id: gather
      kernel: spatter
      kargs: {pattern: "UNIFORM:8:8:NR", count: 2^21}
      v: [{id: strided, metric: bandwidth}]
    - id: roofline
      kernel: roofline
      v: [{id: peak, metric: peak.flops}]
    - id: gemm
      kernel: gemm
      kargs: {dtype: float64}
      v: [{id: rate, metric: flops}]
    - id: stencil
      kernel: stencil
      kargs: {dims: 3}
      v: [{id: rate, metric: flops}]
  score:
    - {id: memory_bandwidth, name: STREAM Triad, formula: stream.triad / 1e9, unit: GB/s}
    - {id: memory_latency, name: a dependent load from memory, formula: latency.load * 1e9, unit: ns, better: lower}
    - {id: gather_bandwidth, name: one element of each cache line, formula: gather.strided / 1e9, unit: GB/s}
    - {id: peak_flops, name: float64 FMA, formula: roofline.peak / 1e9, unit: Gflop/s}
    - {id: gemm_flops, name: float64 matrix product, formula: gemm.rate / 1e9, unit: Gflop/s}
    - {id: stencil_flops, name: 7-point Jacobi, formula: stencil.rate / 1e9, unit: Gflop/s}
    - id: node
      name: geometric mean against 100 GB/s, 100 ns, 10 GB/s gathered, 1 Tflop/s in gemm and 30 Gflop/s in the stencil
      modifier: geomean
      args: [memory_bandwidth, memory_latency, gather_bandwidth, gemm_flops, stencil_flops]
      reference: [100, 100, 10, 1000, 30]
