# Not validated against whole kernels. What is not given here is assumed to be as on the MI300A.
extends: mi300a
name: mi300x
description: AMD Instinct MI300X, 304 compute units

gpu:
  xcds: 8                           # documented

lds:
  latency_cycles: 51                # measured

vector_l1:
  latency_cycles: 116               # measured
  miss_cycles: 48                   # measured: a hit in L2 takes 288

l2:
  latency_cycles: 124               # measured, as the cost of a scalar miss
  read_bytes_per_cycle: 57          # measured: 14,365 GiB/s in all
  write_bytes_per_cycle: 26         # measured: 6,562 GiB/s in all

infinity_cache:
  latency_cycles: 254               # measured: a hit takes 542

hbm:
  size_bytes: 192 GiB               # documented
  latency_cycles: 358               # measured: a load takes 900
  gigabytes_per_second: 4190        # measured: between 3,690 GiB/s reading and 4,117 writing

dispatch:
  group_cycles: 8                   # measured: the chip starts a group every 0.48 ns
