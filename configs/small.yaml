# No such chip exists, so every number is assumed. Each compute unit has about the MI300A's share of bandwidth.
extends: mi300a
name: small
description: Eight MI300A compute units, which small problems fill

gpu:
  xcds: 2
  cus_per_xcd: 4

l2:
  size_bytes: 512 KiB
  channels: 2

infinity_cache:
  size_bytes: 8 MiB

hbm:
  size_bytes: 16 GiB
  channels: 4
  gigabytes_per_second: 120
