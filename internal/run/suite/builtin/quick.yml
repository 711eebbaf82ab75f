benchmark:
  name: quick
  note: A first look at one node, on all of its cores, in under half a minute.
  card: true
  batch:
    - id: stream
      kernel: stream
      kargs: {twarm: 100}
      v: [{id: triad, metric: triad.bandwidth}]
    - id: latency
      kernel: memory_latency
      kargs: {size: 1GiB}
      v: [{id: load, metric: time}]
    - id: flops
      kernel: flops
      kargs: {op: fma, dtype: float64}
      v: [{id: peak, metric: flops, over: max}]
  score:
    - {id: memory_bandwidth, name: STREAM Triad, formula: stream.triad / 1e9, unit: GB/s}
    - {id: memory_latency, name: a dependent load from 1 GiB, formula: latency.load * 1e9, unit: ns, better: lower}
    - {id: peak_flops, name: float64 FMA, formula: flops.peak / 1e9, unit: Gflop/s}
    - id: quick
      name: geometric mean of the three, against 100 GB/s, 100 ns and 1 Tflop/s
      modifier: geomean
      args: [memory_bandwidth, memory_latency, peak_flops]
      reference: [100, 100, 1000]
