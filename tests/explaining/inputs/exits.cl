// </script><script>document.title = "broken"</script> <!-- {{data}} "double" 'single' &amp;
kernel void exits(global uint* out, global const uint* in) __asm__("=1+\"<script>'");
kernel void exits(global uint* out, global const uint* in) {
  const uint id = get_global_id(0);
  if (id % 4 == 0) {
    out[id] = in[id] * 3 + 1;
  }
  for (uint i = 0; i < id % 8; ++i) {
    if (in[i] == id) break;
    if (in[i + 8] == 7) return;
  }
  out[id + 1024] = id;
}
